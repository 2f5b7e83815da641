from mcp import MCPError
from mcp.types import INVALID_PARAMS

from grader.checking import check, expect, fail
from tests.lesson05 import drivers

CRASH = "Error executing tool read_note"


def expect_tool_error(reply, situation, note_id):
    expect(
        not reply.ok,
        f"{situation}, yet the reply was an ordinary result: {reply}.",
        why="Without isError, the model and the host take your message for the note's text.",
    )
    expect(
        reply.is_tool_error,
        f"{situation}. That should be a tool error, but it was {reply}.",
        why="The model could act on this, and a host need not show it a JSON-RPC error.",
    )
    expect(note_id in reply.text, f"The message {reply.text!r} should name the id {note_id!r}.")


async def read_unreadable(homework, made, fault, detail=""):
    notes = made.notes(1)
    [note_id], options = notes, {"fault": fault, "detail": detail}
    async with homework.connect(notes, driver=drivers.serve_unreadable, options=options) as client:
        return note_id, await client.attempt("read_note", note_id=note_id)


@check(
    "read_note",
    "read_note returns a note, and an unknown id is a tool error that names it",
    why="A crash tells the model nothing, and a mistyped id is the failure that it meets most.",
    read="Three ways to fail",
)
async def test_reads(homework, made):
    notes, unknown = made.notes(2), made.id()
    async with homework.connect(notes) as client:
        for note_id, text in notes.items():
            reply = await client.call("read_note", note_id=note_id)
            expect(reply.text == text, f"The note holds {text!r}, but the reply was {reply}.")
        reply = await client.attempt("read_note", note_id=unknown)
    expect_tool_error(reply, "The id is unknown", unknown)


@check(
    "read_note",
    "the error for a mistyped id offers up to three similar ids, and list_notes",
    why="With the right id in front of it, the model needs only one more call.",
    read="A message that can be acted on",
)
async def test_suggests(homework, made):
    notes = made.notes(12)
    meant = made.random.choice(sorted(notes)[3:])
    typed = meant[:3] + meant[4:]
    async with homework.connect(notes) as client:
        reply = await client.attempt("read_note", note_id=typed)
    named = [note_id for note_id in notes if note_id in reply.text]
    expect(meant in named, f"For {typed!r} the message should offer {meant!r}; it was {reply}.")
    expect(
        len(named) <= 3,
        f"The message names {len(named)} ids; the limit is 3.",
        why="A real folder has thousands, and the model would have to read them all.",
    )
    expect("list_notes" in reply.text, f"The message {reply.text!r} should name list_notes.")


@check(
    "read_note",
    "a file that is not UTF-8 is a tool error that says so",
    why="Old files are often in another encoding. The user can mend that, once they are told.",
    read="Task 2: read_note",
)
async def test_encoding(homework, made):
    note_id, reply = await read_unreadable(homework, made, "encoding")
    expect_tool_error(reply, "The file is not UTF-8", note_id)
    expect("utf-8" in reply.text.lower(), f"The message {reply.text!r} should mention UTF-8.")


@check(
    "read_note",
    "a file that cannot be opened is a tool error with the reason, and without the path",
    why="A disk can fail in many ways, and each is an OSError that the user should hear about.",
    read="A message that can be acted on",
)
async def test_os_error(homework, made):
    for fault, reason in (("denied", "Permission denied"), ("disk", "Input/output error")):
        user = made.word()
        note_id, reply = await read_unreadable(homework, made, fault, f"/home/{user}/notes/a.md")
        expect_tool_error(reply, f"The system said {reason!r}", note_id)
        expect(reason in reply.text, f"The message {reply.text!r} should say {reason!r}.")
        expect(
            user not in reply.text,
            f"The message gives away where the folder is: {reply.text!r}.",
            why="It goes to the model's provider, and a path tells of the user and their machine.",
        )


@check(
    "read_note",
    "a failure that nobody foresaw is left to crash",
    why="The SDK logs a crash with its traceback and withholds its text. Caught, it gets neither.",
    read="Three ways to fail",
)
async def test_bug(homework, made):
    homework.crashes_allowed = True
    secret = made.word()
    _, reply = await read_unreadable(homework, made, "bug", f"bad token {secret}")
    expect(secret not in reply.text, f"A bug's own text reached the model: {reply}.")
    expect(
        reply.is_tool_error and reply.text == CRASH,
        f"The store raised a ValueError, a bug, and it was passed off as {reply}.",
    )


@check(
    "read_note",
    "the resource gives a note, and an unknown id is the JSON-RPC error -32602",
    why="A resource has no isError. The host reads it, and tells failures apart by their code.",
    read="Which one, when",
)
async def test_resource(homework, made):
    notes, unknown = made.notes(1), made.id()
    [(note_id, text)] = notes.items()
    async with homework.connect(notes) as client:
        [found] = (await client.sdk.read_resource(f"note:///{note_id}")).contents
        expect(found.text == text, f"The note holds {text!r}; the resource gave {found.text!r}.")
        homework.crashes_allowed = True  # The code below explains a crash better.
        try:
            await client.sdk.read_resource(f"note:///{unknown}")
        except MCPError as refusal:
            error = refusal.error
        else:
            fail(f"There is no note {unknown!r}, yet reading its resource succeeded.")
    expect(
        error.code == INVALID_PARAMS,
        f"Expected -32602, but the error was {error.code} {error.message!r}. "
        "In a resource, a KeyError or even a ToolError counts as a crash.",
    )
    expect(unknown in error.message, f"The message {error.message!r} should name {unknown!r}.")
