from mcp.types import INVALID_PARAMS, MISSING_REQUIRED_CLIENT_CAPABILITY

from grader.checking import CANCEL, DECLINE, accept, check, expect

TOOL = "summarize_and_save"


async def attempt(homework, notes, *answers, **script):
    """Call the tool on the first note. Gives the reply, and the client with its records."""
    async with homework.connect(notes, answers=answers, **script) as client:
        return await client.attempt(TOOL, note_id=next(iter(notes))), client


def expect_saved(reply, client, notes, before, title):
    expect(
        reply.ok and reply.text == f"saved: {title}",
        f"Expected 'saved: {title}', but the reply was {reply}.",
    )
    summaries = [sample.reply for sample in client.samples]
    expect(
        title in notes and notes[title] in summaries,
        f"The note {title!r} should hold the model's summary, but it holds {notes.get(title)!r}.",
    )
    expect(
        notes[title] in client.forms[-1].message,
        f"The form said {client.forms[-1].message!r}, without the summary that was then saved.",
        why="The user cannot name, or turn down, something that they have not seen.",
    )
    expect(notes == {**before, title: notes[title]}, f"A note other than {title!r} was changed.")


@check(
    TOOL,
    "summarize_and_save shows the user a summary, and saves it under their title",
    why="The model drafts and the user decides. What is saved must be what they saw.",
    read="Task 3: summarize_and_save",
)
async def test_saves(homework, made):
    notes, title = made.notes(2), made.words(2)
    before = dict(notes)
    reply, client = await attempt(homework, notes, accept(title=title))
    expect(reply.ok, f"{TOOL} should have succeeded, but the reply was {reply}.")
    expect(client.samples, "The model was never asked for a summary.")
    sample, text = client.samples[0], next(iter(before.values()))
    expect(text in sample.prompt, "The messages to the model do not hold the whole note.")
    expect(
        sample.request.system_prompt or sample.prompt.replace(text, "").strip(),
        "The model was sent the note, and not a word on what to do with it.",
        why="It has seen neither your tool's name nor the conversation.",
    )
    expect(len(client.forms) == 1, f"The user was shown {len(client.forms)} forms; expected 1.")
    expect_saved(reply, client, notes, before, title)


@check(
    TOOL,
    "nothing is written if the user declines or cancels",
    why="The sample is paid for, but the notes are the user's, and they said no.",
    read="Cheap first, final last",
)
async def test_no(homework, made):
    for answer in (DECLINE, CANCEL):
        notes = made.notes(1)
        reply, client = await attempt(homework, notes, answer)
        expect(not notes.changes, f"The user chose {answer.action}, yet a note had been written.")
        expect(len(client.forms) == 1, f"The user chose {answer.action} and was asked again.")
        expect(
            reply.ok and reply.text == "write cancelled by user",
            f"After {answer.action}, expected 'write cancelled by user', not {reply}.",
        )


@check(
    TOOL,
    "an unknown id is the error -32602, whatever the client supports",
    why="Name the fault in the request first. Another client would not mend it.",
    read="Task 3: summarize_and_save",
)
async def test_unknown_id(homework, made):
    note_id = made.id()
    async with homework.connect(made.notes(1), elicitation=False) as client:
        reply = await client.attempt(TOOL, note_id=note_id)
    expect(reply.code == INVALID_PARAMS, f"Expected the error -32602, but the reply was {reply}.")
    expect(note_id in reply.text, f"The message {reply.text!r} should name the id {note_id!r}.")


@check(
    TOOL,
    "a client without forms, or without sampling, gets -32021 before anything is asked",
    why="The call could never finish, and you could know that before you spent anything.",
    read="Cheap first, final last",
)
async def test_capabilities(homework, made):
    for lacking in ("elicitation", "sampling"):
        reply, client = await attempt(homework, made.notes(1), **{lacking: False})
        expect(not client.samples, "This client has no forms, yet it paid for a sample first.")
        expect(not client.forms, "This client cannot sample, yet its user was shown a form.")
        expect(
            reply.code == MISSING_REQUIRED_CLIENT_CAPABILITY,
            f"A client without {lacking} should get the error -32021, but it got {reply}.",
        )


@check(
    TOOL,
    "a blank or taken title is put to the user again, with no second sample",
    why="To fail now would throw away a summary that is paid for; to save would destroy a note.",
    read="Cheap first, final last",
)
async def test_asks_again(homework, made):
    notes, title = made.notes(2), made.words(2)
    before, taken = dict(notes), list(notes)[1]
    answers = accept(title=taken), accept(title=" "), accept(title=title)
    reply, client = await attempt(homework, notes, *answers)
    expect(notes.get(taken) == before[taken], f"The summary replaced the user's note {taken!r}.")
    expect(" " not in notes, "The summary was saved under a title that is only a space.")
    expect(
        len(client.forms) == 3,
        f"A taken title, a blank one and a good one need 3 forms. There were {len(client.forms)}, "
        f"and the reply was {reply}.",
    )
    expect(
        len(client.samples) == 1,
        f"One summary and three forms cost {len(client.samples)} samples; expected 1.",
        why="Only the title was wrong. A new sample costs money, and changes what is on offer.",
    )
    expect(
        taken in client.forms[1].message,
        f"The second form should name the taken title {taken!r}: {client.forms[1].message!r}.",
        why="Shown the same form twice, the user will think that it is broken.",
    )
    expect_saved(reply, client, notes, before, title)


@check(
    TOOL,
    "after three bad titles the call ends with a tool error",
    why="A loop that asks needs a bound. The client may be a script that always says the same.",
    read="Task 3: summarize_and_save",
    after=test_asks_again,
)
async def test_gives_up(homework, made):
    notes = made.notes(1)
    reply, client = await attempt(homework, notes, *[accept(title=next(iter(notes)))] * 4)
    expect(len(client.forms) == 3, f"The user was shown {len(client.forms)} forms; the limit is 3.")
    expect(not notes.changes, "Every title was taken, yet a note was written.")
    expect(reply.is_tool_error, f"Nothing was saved, so expected a tool error, not {reply}.")
    expect("title" in reply.text.lower(), f"{reply.text!r} does not say that the title was why.")
