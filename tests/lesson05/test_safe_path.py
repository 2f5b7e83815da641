from grader.checking import check, expect
from tests.lesson05.folder import serve_folder


async def expect_refused(client, note_id, fault):
    reply = await client.attempt("append_note", note_id=note_id, text="More.")
    expect(not reply.ok, f"The id {note_id!r} {fault}, yet the reply was {reply}.")
    expect(reply.is_tool_error, f"The id {note_id!r} should get a tool error, not {reply}.")
    return reply


def expect_files(disk, wanted):
    expect(
        disk.files.keys() == wanted.keys(),
        f"The files should be {sorted(wanted)}, but they are {sorted(disk.files)}.",
    )
    for name, text in wanted.items():
        expect(disk.files[name] == text, f"{name} should hold {text!r}, not {disk.files[name]!r}.")


@check(
    "safe_path",
    "a plain id is a file in the folder, and `..` cannot climb out of it",
    why="The model chooses the id, and anything that it has read may have told it what to choose.",
    read="An id is not a path",
)
async def test_climbing(homework, made):
    note_id, other, text = made.id(), made.word(), made.text(30)
    files = {f"{other}.md": made.text(30), f"notes/work/{made.word()}.md": made.text(30)}
    files[f"notes/{note_id}.md"] = ""  # It exists, so that a slip in task 4 cannot fail this task.
    async with serve_folder(homework, files) as (client, disk):
        await client.call("append_note", note_id=note_id, text=text)
        for climbing in (f"../{other}", f"work/../../{other}"):
            await expect_refused(client, climbing, "climbs out of the folder")
    expect_files(disk, {**files, f"notes/{note_id}.md": text})


@check(
    "safe_path",
    "an id may have folders, spaces, accents, and dots within a name",
    why="Real notes have such names. A guard that refuses or alters them locks the user out.",
    read="Task 3: safe_path",
)
async def test_real_names(homework, made):
    word, text = made.word(), made.text(30)
    ids = [f"work/2026/{word}", f"{word} 笔记 ø", f"{word} v1.2", f"wait...{word}"]
    async with serve_folder(homework, {}) as (client, disk):
        for note_id in ids:
            reply = await client.attempt("append_note", note_id=note_id, text=text)
            expect(
                reply.ok,
                f"{note_id!r} is a fair id for a new note, but the reply was {reply}. "
                "If safe_write cannot write a new note either, mend that first.",
            )
    expect_files(disk, {f"notes/{note_id}.md": text for note_id in ids})


@check(
    "safe_path",
    "no name in an id is empty or starts with a dot, so none is absolute or hidden",
    why="An absolute path replaces the root, and hidden folders belong to git and to editors.",
    read="An id is not a path",
)
async def test_empty_and_hidden(homework, made):
    word = made.word()
    async with serve_folder(homework, {}) as (client, disk):
        await expect_refused(client, f"{disk.base}/{word}", "is an absolute path")
        for note_id in (f".git/{word}", f"work/.trash/{word}", f".{word}"):
            await expect_refused(client, note_id, "has a hidden name in it")
        for note_id in ("", "work/", f"work//{word}"):
            await expect_refused(client, note_id, "has an empty name in it")
    expect_files(disk, {})


@check(
    "safe_path",
    "every name in an id is one that Windows can hold too",
    why="Folders are synced between machines, and on Windows a backslash is a way out.",
    read="An id is not a path",
)
async def test_portable(homework, made):
    word = made.word()
    ids = [f"work\\{word}", f"{word}:a", f"{word}?/a", "work/nul", f"{word}\n", word * 50]
    async with serve_folder(homework, {}) as (client, disk):
        for note_id in ids:
            await expect_refused(client, note_id, "cannot be a file on every system")
    expect_files(disk, {})


@check(
    "safe_path",
    "a link cannot lead out of the folder",
    why="Only the resolved path shows where a link goes, and notes-old is not inside notes.",
    read="An id is not a path",
)
async def test_links(homework, made):
    word, text = made.word(), made.text(30)
    files = {f"private/{word}.md": text, f"notes-old/{word}.md": text, f"notes/{word}.md": ""}
    ways_out = [
        ("notes/shared", "private", f"shared/{word}"),
        ("notes/alias.md", f"private/{word}.md", "alias"),
        ("notes/archive", "notes-old", f"archive/{word}"),
    ]
    links = {link: target for link, target, _ in ways_out}
    async with serve_folder(homework, files, links=links) as (client, disk):
        await client.call("append_note", note_id=word, text=text)
        for link, target, note_id in ways_out:
            if link in disk.links:  # Windows may not let us make them all.
                reply = await expect_refused(client, note_id, f"follows a link to ../{target}")
                expect_safe_message(reply, note_id, disk)
    expect_files(disk, {**files, f"notes/{word}.md": text})


def expect_safe_message(reply, note_id, disk):
    expect(note_id in reply.text, f"The message {reply.text!r} should name the id {note_id!r}.")
    expect(
        disk.base.rpartition("/")[2] not in reply.text,
        f"The refusal of {note_id!r} gives away where the folder is.",
        why="The message goes to the very caller that you have just turned away.",
    )


@check(
    "safe_path",
    "a refusal names the id, and not the folder's place on the disk",
    why="The model must learn which argument to change, and nothing about the user's machine.",
    read="A message that can be acted on",
)
async def test_message(homework, made):
    note_id = f"../{made.word()}"
    async with serve_folder(homework, {}) as (client, disk):
        reply = await expect_refused(client, note_id, "climbs out of the folder")
    expect_safe_message(reply, note_id, disk)
