import sys
from contextlib import AsyncExitStack, asynccontextmanager

from mcp import MCPError

from grader.checking import Line, accept, check, expect
from grader.student import bridge
from pkb.host.wire import HANDSHAKE
from tests.lesson14 import drivers


@asynccontextmanager
async def workers(homework, made, root, *key_files, rival_key=None):
    """Start a worker for each key file. Yields a test of whether one can finish another's call."""
    notes, tag, clients = made.notes(1), made.word(), []
    call = "tag_note", {"note_id": next(iter(notes))}

    async def hands_over(first, second):
        if homework.era == HANDSHAKE:  # A call has one round, and so one worker.
            await clients[first].call(call[0], **call[1])
            return None
        paused = await clients[first].sdk.session.call_tool(*call, allow_input_required=True)
        answers = dict.fromkeys(paused.input_requests, accept(tag=tag))
        try:
            await clients[second].sdk.call_tool(
                *call, input_responses=answers, request_state=paused.request_state
            )
        except MCPError:
            return False
        return True

    async with AsyncExitStack() as stack:
        for key_file in key_files:
            homework.run(drivers.worker, line := Line(), notes, root, key_file, rival_key)
            clients.append(await stack.enter_async_context(homework.client(bridge.transport(line))))
        yield hands_over


def new_key(made):
    return made.random.randbytes(32).hex()


@check(
    "workers",
    "a call begun on one worker finishes on another that has the same key file, and on no other",
    why="The next round goes to whichever worker is free, and that one must open the sealed state.",
    read="Several workers",
)
async def test_hand_over(homework, made):
    root = await homework.run(drivers.scratch, {})
    ours, theirs = f"{made.word()}/{made.word()}/keys", made.word()
    async with workers(homework, made, root, ours, ours, theirs) as hands_over:
        expect(
            await hands_over(0, 1) is not False,
            "Two workers had the same key file, yet the second refused the first one's state.",
        )
        expect(
            await hands_over(0, 2) is not True,
            "A worker with a new key file of its own accepted the state: both have the same key.",
            why="A key that is not random is known to all who have the code. They can forge state.",
        )


@check(
    "workers",
    "a new key file holds one key, and only its owner can read it",
    why="Whoever reads the key can forge the user's answers to any form.",
    read="Task 3: workers",
)
async def test_new_file(homework, made):
    root, name = await homework.run(drivers.scratch, {}), made.word()
    await homework.run(drivers.load_keys, root, name)
    file = await homework.run(drivers.look, root, name)
    expect(file, "There was no key file, and none was made.")
    lengths = [len(key) for key in file["text"].split()]
    expect(
        len(lengths) == 1 and lengths[0] >= 32,
        f"Expected one key of 32 characters or more; the file's keys have the lengths {lengths}.",
        why="The operator must be able to edit the file, a key to a line, to change keys.",
    )
    if sys.platform != "win32":
        expect(file["mode"] == 0o600, f"The key file's mode is {file['mode']:#o}; expected 0o600.")


@check(
    "workers",
    "the first key in the file seals, and every key opens",
    why="That is what lets you change the key without failing the calls that are under way.",
    read="Several workers",
)
async def test_rotation(homework, made):
    old, new = new_key(made), new_key(made)
    files = {"old": old, "both": f"{new}\r\n\r\n{old}\r\n", "new": f"{new}\n"}
    root = await homework.run(drivers.scratch, files)
    async with workers(homework, made, root, *files) as hands_over:
        for first, second, problem in (
            (0, 1, "refused state that was sealed with its second key"),
            (1, 2, "did not seal with its first key"),
        ):
            expect(
                await hands_over(first, second) is not False,
                f"A worker whose file has two keys, with CRLF and a blank line, {problem}.",
            )
    file = await homework.run(drivers.look, root, "both")
    expect(file["text"] == files["both"], "A key file that was already there has been changed.")


@check(
    "workers",
    "a worker that loses the race to make the file uses the winner's key",
    why="Workers start at the same moment, so several may each find that there is no file.",
    read="Several workers",
)
async def test_race(homework, made):
    key = new_key(made)
    root = await homework.run(drivers.scratch, {"winner": key})
    async with workers(homework, made, root, "keys", "winner", rival_key=key) as hands_over:
        file = await homework.run(drivers.look, root, "keys")
        expect(
            file["text"] == key,
            "Another worker made the file just before yours wrote, and yours replaced its key.",
        )
        expect(
            await hands_over(0, 1) is not False,
            "Your worker left the winner's file alone, but seals with a key that is not in it.",
        )


@check(
    "workers",
    "a key file that is empty, or has a short key, is an error that names it",
    why="A worker that quietly made up a key would fail only some calls, which is hard to trace.",
    read="Task 3: workers",
)
async def test_bad_file(homework, made):
    for text, described in (("", "is empty"), (made.word(), "has a key of six letters")):
        name = made.word()
        root = await homework.run(drivers.scratch, {name: text})
        error = await homework.run(drivers.load_keys, root, name)
        expect(error is not None, f"The key file {described}, yet there was no SetupError.")
        expect(name in error, f"The message {error!r} should name the file, {name}.")
