from grader.checking import Notes, check, expect
from tests.lesson01.drivers import serve_with_plain_log


async def append(homework, notes, text, *note_ids):
    async with homework.connect(notes, driver=serve_with_plain_log) as client:
        return [await client.call("append_note", note_id=each, text=text) for each in note_ids]


async def append_to_old_and_new(homework, made, old, text):
    """Gives the ids that took the text. Failing to make a note is another check's to report."""
    homework.crashes_allowed = True
    note_id, new_id = made.id(), made.id()
    async with homework.connect(Notes({note_id: old}), driver=serve_with_plain_log) as client:
        await client.call("append_note", note_id=note_id, text=text)
        reply = await client.attempt("append_note", note_id=new_id, text=text)
    return [note_id, new_id] if reply.ok else [note_id]


@check(
    "append_note",
    "append_note adds the text on a new line, and says so",
    why="The old text is the user's, and must survive. The reply is all that the model learns.",
    read="Task 3: append_note",
)
async def test_appends(homework, made):
    note_id, old, text = made.id(), made.text(20), made.text(20)
    notes = Notes({**made.notes(1), note_id: old})
    wanted = {**notes, note_id: f"{old}\n{text}"}
    [reply] = await append(homework, notes, text, note_id)
    expect(
        notes.changes,
        f"The note did not change: it still holds {old!r}.",
        why="A string cannot be changed in place. A new one has to be stored under the note's id.",
    )
    expect(
        notes.get(note_id) == wanted[note_id],
        f"The note should hold {wanted[note_id]!r}, but it holds {notes.get(note_id)!r}.",
    )
    expect(notes == wanted, f"Only {note_id!r} should have changed, but another note did too.")
    expect(
        reply.text == f"appended: {note_id}",
        f"Expected 'appended: {note_id}', but the reply was {reply}.",
    )


@check(
    "append_note",
    "append_note adds no newline that is not needed, and takes nothing away",
    why="In Markdown a blank line starts a new paragraph, so one more or less changes the note.",
    read="Task 3: append_note",
)
async def test_newlines(homework, made):
    text = f"  - {made.word()}\n"
    cases = {
        "already ended with a newline": f"- {made.word()}\n",
        "ended with a blank line": f"{made.word()}\n\n",
        "was empty": "",
    }
    ids = {case: made.id() for case in cases}
    notes = Notes({ids[case]: old for case, old in cases.items()})
    await append(homework, notes, text, *notes)
    for case, old in cases.items():
        now = notes[ids[case]]
        expect(now == old + text, f"The note {case}. It should hold {old + text!r}, not {now!r}.")


@check(
    "append_note",
    "append_note makes a note that does not exist yet",
    why="The first entry of a journal should need no other tool.",
    read="Task 3: append_note",
    after=test_newlines,
)
async def test_new_note(homework, made):
    notes, note_id, text = made.notes(0), made.id(), made.text(20)
    await append(homework, notes, text, note_id)
    expect(notes == {note_id: text}, f"Expected the notes { ({note_id: text}) }, not {notes}.")


@check(
    "append_note",
    "append_note writes nothing to stdout",
    why="Over stdio, stdout is the wire. Whatever is meant for a person belongs on stderr.",
    read="Stdout is the wire",
)
async def test_stdout(homework, made):
    await append_to_old_and_new(homework, made, made.text(20), made.text(20))
    expect(
        not homework.stdout,
        f"Your code wrote {homework.stdout[:60]!r} to stdout, where a client would read it as a "
        "frame.",
    )


@check(
    "append_note",
    "append_note logs the note's id to stderr, and none of its text",
    why="A server has no screen. Its log is how you will find out what it did.",
    read="Stdout is the wire",
    after=test_stdout,
)
async def test_log(homework, made):
    old, text = made.words(3), made.words(3)
    ids = await append_to_old_and_new(homework, made, old, text)
    expect(
        homework.stderr,
        "Nothing was written to stderr.",
        why="The log needs a line for each call. Lines below the level INFO are dropped.",
    )
    # When a log call's arguments do not fit its format, logging prints them in its complaint.
    expect(
        "--- Logging error ---" not in homework.stderr,
        "The log line could not be formatted.",
        why="Unlike print, a log call needs a %s in its message for each further argument.",
    )
    for each in ids:
        expect(each in homework.stderr, f"Text was added to {each!r}, but the log lacks that id.")
    leaked = [word for word in f"{old} {text}".split() if word in homework.stderr]
    expect(
        not leaked,
        f"The log holds words of the note: {leaked}.",
        why="Notes are private, and a host's log file gets pasted into bug reports.",
    )
