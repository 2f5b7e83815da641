import json
from pathlib import Path

from mcp import MCPError

from grader.checking import Line, accept, check, expect, fail
from grader.student import bridge
from tests.lesson14 import drivers

CONFIG = "settings/host/config.json"


async def installed(homework, root, vault):
    """Install, and return the whole configuration."""
    error = await homework.run(drivers.install, root, CONFIG, vault)
    expect(error is None, f"install should have worked, but it raised the SetupError {error!r}.")
    file = await homework.run(drivers.look, root, CONFIG)
    expect(file, f"install returned, but there is no file {CONFIG}.")
    try:
        config = json.loads(file["text"])
    except ValueError:
        fail(f"The configuration is not JSON now. It begins {file['text'][:100]!r}.")
    match config:
        case {"mcpServers": {"my-notes": {"command": str(), "args": list(args)}}}:
            expect(
                any(vault in str(argument) for argument in args),
                f"The arguments {args} do not name the folder of notes, {vault!r}.",
            )
        case _:
            fail(f"Expected mcpServers to hold my-notes, with a command and args; got {config}.")
    return config


@check(
    "install",
    "install makes a configuration with an entry that serves the folder",
    why="A host that has never had a server has no such file, and may not have the folder for it.",
    read="Task 4: install",
)
async def test_new_file(homework, made):
    vault = made.word()
    root = await homework.run(drivers.scratch, {f"{vault}/note.md": ""})
    args = (await installed(homework, root, vault))["mcpServers"]["my-notes"]["args"]
    expect("serve" in args, f"The arguments {args} lack the word serve, as an item of its own.")


@check(
    "install",
    "the entry names this very Python, and has absolute paths",
    why="A host has its own PATH and its own current folder, and they are not your terminal's.",
    read="How a host starts you",
)
async def test_absolute(homework, made):
    vault = made.word()
    root = await homework.run(drivers.scratch, {f"{vault}/note.md": ""})
    entry = (await installed(homework, root, vault))["mcpServers"]["my-notes"]
    python = await homework.run(drivers.python)
    expect(
        entry["command"] == python,
        f"The command is {entry['command']!r}, but the Python that has the SDK is {python!r}.",
    )
    for name in ("homework.py", vault):
        paths = [str(arg).removeprefix("--vault=") for arg in entry["args"] if name in str(arg)]
        expect(
            paths and Path(paths[0]).is_absolute(),
            f"The arguments {entry['args']} should hold the absolute path of {name}.",
        )


@check(
    "install",
    "all else in the file is kept, and an older entry of ours is replaced",
    why="The file holds the user's other servers, with their keys, and there is no other copy.",
    read="Task 4: install",
)
async def test_keeps_the_rest(homework, made):
    vault, other = made.word(), {made.word(): {"command": made.word(), "env": {"KEY": "clé"}}}
    settings, ours = {made.word(): [made.word()]}, {"my-notes": {"command": "old", "args": []}}
    for servers, before in ((other, {"mcpServers": other | ours}), ({}, {})):
        text = json.dumps(settings | before, ensure_ascii=False)
        root = await homework.run(drivers.scratch, {CONFIG: text, f"{vault}/note.md": ""})
        old = await homework.run(drivers.look, root, CONFIG)
        config = await installed(homework, root, vault)
        del config["mcpServers"]["my-notes"]
        wanted = settings | {"mcpServers": servers}
        expect(config == wanted, f"Beside our entry, the file should hold {wanted}, not {config}.")
        expect(
            (await homework.run(drivers.look, root, CONFIG))["inode"] != old["inode"],
            "The file was written in place; expected a whole new one to replace it.",
            why="A crash or a full disk in the middle of that write would leave half a file.",
        )


@check(
    "install",
    "an empty file, or one with a byte-order mark, is no obstacle",
    why="Some editors on Windows add the mark, and people make an empty file for you to fill.",
    read="Task 4: install",
)
async def test_as_people_save_it(homework, made):
    vault = made.word()
    for text in ("", "\r\n", '\ufeff{"mcpServers": {}}\r\n'):
        root = await homework.run(drivers.scratch, {CONFIG: text, f"{vault}/note.md": ""})
        await installed(homework, root, vault)


@check(
    "install",
    "a file that install cannot understand is left alone, with an error that names it",
    why="One stray comma is the user's to mend. Starting afresh would wipe out all the rest.",
    read="Task 4: install",
)
async def test_damaged(homework, made):
    vault = made.word()
    for text in (f'{{"{made.word()}": 1,}}', "[]", '{"mcpServers": []}'):
        root = await homework.run(drivers.scratch, {CONFIG: text, f"{vault}/note.md": ""})
        error = await homework.run(drivers.install, root, CONFIG, vault)
        file = await homework.run(drivers.look, root, CONFIG)
        expect(file and file["text"] == text, f"The file held {text}, and was overwritten.")
        expect(error is not None, f"The file held {text}, yet there was no SetupError.")
        expect("config.json" in error, f"The message {error!r} should name the file, config.json.")


@check(
    "install",
    "a host that follows the entry gets a real process, which reads and changes the real files",
    why="This is what a host will do. Run the entry's command yourself, from another folder.",
    read="Point a host at it",
    after=test_absolute,
    seconds=90,
)
async def test_real_process(homework, made):
    vault, note_id, text, tag = f"{made.words(2)} café", made.id(), made.text(), made.word()
    root = await homework.run(drivers.scratch, {f"{vault}/{note_id}.md": text})
    entry = (await installed(homework, root, vault))["mcpServers"]["my-notes"]
    elsewhere, line = await homework.run(drivers.scratch, {}), Line()
    stderr = homework.run(drivers.launch, line, entry, elsewhere)
    try:
        async with homework.client(bridge.transport(line), answers=[accept(tag=tag)]) as client:
            reply = await client.call("read_note", note_id=note_id)
            await client.call("tag_note", note_id=note_id)
    except* MCPError:
        fail(f"The process ended without answering. On stderr it said:\n{await stderr}")
    await stderr
    expect(reply.text == text, f"The note holds {text!r}, but read_note gave {reply}.")
    file = await homework.run(drivers.look, root, f"{vault}/{note_id}.md")
    expect(file["text"] == f"{text} #{tag}", f"After tag_note, the file holds {file['text']!r}.")
