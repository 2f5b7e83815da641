from grader.checking import CANCEL, DECLINE, accept, check, expect


def expect_saved(reply, notes, wanted, title):
    expect(
        reply.text == f"saved: {title}", f"Expected 'saved: {title}', but the reply was {reply}."
    )
    expect(title in notes, f"The reply says saved, but there is no note {title!r}.")
    expect(
        notes[title] == wanted[title],
        f"The note should hold {wanted[title]!r}, but it holds {notes[title]!r}.",
    )
    expect(notes == wanted, f"Only {title!r} should have changed; the notes are {sorted(notes)}.")


async def expect_nothing_saved(homework, made, answer):
    notes = made.notes(1)
    async with homework.connect(notes, answers=[answer]) as client:
        reply = await client.attempt("write_note", body=made.text())
    expect(not notes.changes, f"The user chose {answer.action}, yet a note was written.")
    expect(
        reply.ok and reply.text == "write cancelled by user",
        f"After {answer.action}, expected 'write cancelled by user', but the reply was {reply}.",
    )
    expect(len(client.forms) == 1, f"The user chose {answer.action} and was asked again.")


@check(
    "write_note",
    "write_note saves a note under the title that it is given",
    why="The reply is all that the model learns, so it must match what was stored.",
    read="Task 2: write_note",
)
async def test_given_title(homework, made):
    notes, title, body = made.notes(1), made.words(2), made.text(50)
    wanted = {**notes, title: body}
    async with homework.connect(notes, answers=[accept(title=title)]) as client:
        reply = await client.call("write_note", body=body, title=title)
    expect_saved(reply, notes, wanted, title)


@check(
    "write_note",
    "write_note does not ask when it has a title",
    why="A form interrupts a person, and a client without forms could not save at all.",
    read="Asking the user",
)
async def test_does_not_ask(homework, made):
    async with homework.connect(made.notes(0)) as client:
        await client.attempt("write_note", body=made.text(), title=made.word())
    expect(not client.forms, "The call gave a title, yet the user was shown a form.")


@check(
    "write_note",
    "write_note asks for a missing title, and saves the note under it",
    why="The title is how the user will find the note again, so it is theirs to choose.",
    read="Asking the user",
)
async def test_asks(homework, made):
    notes, title, body = made.notes(1), made.words(2), made.text(50)
    wanted = {**notes, title: body}
    async with homework.connect(notes, answers=[accept(title=title)]) as client:
        reply = await client.call("write_note", body=body)
    expect(len(client.forms) == 1, f"The user was shown {len(client.forms)} forms; expected 1.")
    fields = client.forms[0].requested_schema.get("properties", {})
    expect(
        fields.get("title", {}).get("type") == "string",
        f"The form should have a text field named 'title'; its fields are {sorted(fields)}.",
    )
    expect_saved(reply, notes, wanted, title)


@check(
    "write_note",
    "write_note writes nothing until the user has answered",
    why="The answer may never come, and code above a question runs again in every round.",
    read="Two rules for a tool that asks",
    after=test_asks,
)
async def test_writes_last(homework, made):
    notes, early = made.notes(1), []

    async def look():
        early.extend(note_id for note_id, _ in notes.changes)

    async with homework.connect(
        notes, answers=[accept(title=made.word())], while_asked=look
    ) as client:
        await client.call("write_note", body=made.text())
    expect(not early, f"The notes {early} were changed while the form was still open.")


@check(
    "write_note",
    "write_note saves nothing when the user declines",
    why="A no is an ordinary answer, and it comes with no data. Look at the action first.",
    read="Asking the user",
    after=test_writes_last,
)
async def test_decline(homework, made):
    await expect_nothing_saved(homework, made, DECLINE)


@check(
    "write_note",
    "write_note saves nothing when the user cancels",
    why="Cancel is a third answer, beside accept and decline: the user closed the form.",
    read="Asking the user",
    after=test_decline,
)
async def test_cancel(homework, made):
    await expect_nothing_saved(homework, made, CANCEL)
