from functools import partial

import anyio

from grader.checking import check, expect
from tests.lesson06 import drivers


class Inbox:
    """The far end of the student's `inbox`. `on` maps a call, by name and number, to a script."""

    def __init__(self, waiting, on=None):
        self.waiting = dict(waiting)
        self.on = on or {}
        self.calls = []
        self.ended = anyio.Event()

    async def __call__(self, name, *arguments):
        if name == "ended":
            return self.ended.set()
        self.calls.append(name)
        script = self.on.get((name, self.calls.count(name)))
        if script and (error := await script()):
            return {"error": error}
        if name == "fetch" and arguments[0] not in self.waiting:
            return {"error": f"The inbox has no note {arguments[0]!r}."}
        return {"value": self.waiting[arguments[0]] if name == "fetch" else list(self.waiting)}


def connect(homework, notes, inbox):
    return homework.connect(notes, driver=drivers.serve, options={"service": inbox})


async def cancel_at_the_second_fetch(homework, made, notes):
    """Cancel while that fetch is held open, then let it go and wait for the tool to end."""
    stop_button, heard = anyio.CancelScope(), anyio.Event()

    async def hold():
        stop_button.cancel()
        await heard.wait()

    inbox = Inbox(made.notes(4), {("fetch", 2): hold})
    async with connect(homework, notes, inbox) as client:
        with stop_button:
            await client.attempt("import_notes")
        await homework.settle()  # The cancellation is ahead of this on the same pipe.
        heard.set()
        await inbox.ended.wait()
        await homework.settle()  # An unlock may have been left to a task of its own.
    return inbox


def expect_unlocked(inbox, situation, why=None):
    count = inbox.calls.count("unlock")
    expect(count, f"{situation}, and the inbox was left locked.", why=why)
    expect(count == 1, f"{situation}, and the inbox was unlocked {count} times.")


@check(
    "import_notes",
    "import_notes locks the inbox, fetches each note, unlocks, and says how many",
    why="The lock keeps the inbox still while you read it, and keeps others out until you let go.",
    read="Task 4: import_notes",
)
async def test_imports(homework, made):
    count = made.random.randint(2, 4)
    notes, inbox = made.notes(1), Inbox(made.notes(count))
    wanted = {**notes, **inbox.waiting}
    async with connect(homework, notes, inbox) as client:
        reply = await client.call("import_notes")
    calls = ["lock", *["fetch"] * count, "unlock"]
    expect(inbox.calls == calls, f"The inbox should see {calls}, but it saw {inbox.calls}.")
    expect(
        notes.keys() == wanted.keys(), f"The notes should be {sorted(wanted)}, not {sorted(notes)}."
    )
    expect(notes == wanted, "The right ids are there, but not each with its own text.")
    expect(reply.text == f"imported: {count}", f"Expected 'imported: {count}', not {reply}.")


@check(
    "import_notes",
    "import_notes never replaces a note, even one that is written during the call",
    why="Other calls run at every await, so what you checked before one may be untrue after it.",
    read="Every await is a door",
)
async def test_keeps_notes(homework, made):
    notes, inbox = made.notes(0), Inbox(made.notes(4))
    written_meanwhile, *_, written_before = inbox.waiting
    own = notes[written_before] = made.text(30)

    async def write():
        notes[written_meanwhile] = own

    inbox.on["fetch", 1] = write
    async with connect(homework, notes, inbox) as client:
        reply = await client.call("import_notes")
    expect(notes[written_before] == own, "The inbox's text replaced a note with the same id.")
    expect(
        notes[written_meanwhile] == own,
        "The user wrote a note while its namesake was being fetched, and the import replaced it.",
    )
    expect(
        reply.text == "imported: 2" and len(notes) == 4,
        f"2 of 4 ids were taken, so 2 notes are new. There are {len(notes) - 2}, and the reply "
        f"was {reply}.",
    )
    await write_after_the_fetch(homework, made)


async def write_after_the_fetch(homework, made):
    """The user takes ids that have been fetched already, at each kind of await that is left."""
    notes, inbox, own = made.notes(0), Inbox(made.notes(3)), made.text(30)
    first, second, _ = inbox.waiting

    async def write(note_id):
        notes[note_id] = own

    inbox.on = {("fetch", 3): partial(write, first), ("unlock", 1): partial(write, second)}
    async with connect(homework, notes, inbox) as client:
        await client.call("import_notes")
    for note_id, moment in ((first, "a later fetch"), (second, "the unlock")):
        expect(
            notes.get(note_id) == own,
            f"The user wrote {note_id!r} during {moment}, and the import then replaced it.",
        )


@check(
    "import_notes",
    "if a fetch fails, the error is passed on, nothing is imported, and the inbox is unlocked",
    why="The caller hears that the import failed, so it must not have half happened.",
    read="Cancellation",
)
async def test_failed_fetch(homework, made):
    error = f"The connection to {made.word()} was lost."

    async def refuse():
        return error

    notes, inbox = made.notes(0), Inbox(made.notes(3), {("fetch", 2): refuse})
    async with connect(homework, notes, inbox) as client:
        reply = await client.attempt("import_notes")
    expect(
        reply.is_tool_error and error in reply.text,
        f"A fetch raised the tool error {error!r}, but the reply was {reply}.",
    )
    expect(not notes, f"The second fetch failed, yet {len(notes)} of 3 notes stayed imported.")
    expect_unlocked(inbox, "A fetch failed", why="Nobody can use the inbox until it is unlocked.")


@check(
    "import_notes",
    "a lock that was refused is not unlocked",
    why="Somebody else holds it, and you would be opening theirs.",
    read="Task 4: import_notes",
)
async def test_failed_lock(homework, made):
    async def refuse():
        return "Somebody else has locked the inbox."

    inbox = Inbox(made.notes(1), {("lock", 1): refuse})
    async with connect(homework, made.notes(0), inbox) as client:
        reply = await client.attempt("import_notes")
    expect(reply.is_tool_error, f"`lock` raised a tool error, but the reply was {reply}.")
    expect(inbox.calls == ["lock"], f"`lock` was refused, yet you went on to {inbox.calls[1:]}.")


@check(
    "import_notes",
    "a cancelled import stops fetching and imports nothing",
    why="A cancelled call gets no reply, so nobody would learn which notes had come in.",
    read="Cancellation",
)
async def test_cancelled(homework, made):
    notes = made.notes(0)
    inbox = await cancel_at_the_second_fetch(homework, made, notes)
    count = inbox.calls.count("fetch")
    expect(
        count == 2,
        f"The call was cancelled during the second fetch, yet it made {count} fetches.",
        why="Fetch one at a time, and shield only the clean-up: shielded work cannot be stopped.",
    )
    expect(not notes, f"The call was cancelled, yet {len(notes)} of 4 notes stayed imported.")


@check(
    "import_notes",
    "a cancelled import unlocks the inbox",
    why="Once a call is cancelled, so is every later await in it, even one in a `finally`.",
    read="Cancellation",
    after=test_failed_fetch,
)
async def test_cancelled_unlocks(homework, made):
    inbox = await cancel_at_the_second_fetch(homework, made, made.notes(0))
    expect_unlocked(inbox, "The call was cancelled")
