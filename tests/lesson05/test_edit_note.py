import re

from grader.checking import Notes, check, expect


async def refusal(homework, notes, situation, **arguments):
    """Call edit_note, expect a tool error and no change, and give the error's text."""
    before = dict(notes)
    async with homework.connect(notes) as client:
        reply = await client.attempt("edit_note", **arguments)
    expect(
        not reply.ok,
        f"{situation}, yet the reply was {reply}, as if all were well.",
        why="Whatever a tool returns is a success on the wire, and the model may tell the user so.",
    )
    expect(
        reply.is_tool_error,
        f"{situation}. That should be a tool error, but it was {reply}.",
        why="The model could mend this, and a host need not show it a JSON-RPC error.",
    )
    expect(notes == before, f"{situation}. The call failed, but the notes changed all the same.")
    return reply.text


@check(
    "edit_note",
    "edit_note replaces the text that it finds, and nothing else",
    why="The reply is all that the model learns, so it must match what was stored.",
    read="Task 1: edit_note",
)
async def test_edits(homework, made):
    notes, note_id = made.notes(1), made.id()
    head, find, replace, tail = made.text(30), made.words(2), made.words(3), made.text(30)
    notes[note_id] = f"{head} {find}\n{tail}\n"
    wanted = {**notes, note_id: f"{head} {replace}\n{tail}\n"}
    async with homework.connect(notes) as client:
        reply = await client.call("edit_note", note_id=note_id, find=find, replace=replace)
    expect(
        notes.get(note_id) == wanted[note_id],
        f"The note should now hold {wanted[note_id]!r}, but it holds {notes.get(note_id)!r}.",
    )
    expect(notes == wanted, f"Only {note_id!r} should have changed, but another note did too.")
    expect(reply.text == f"edited: {note_id}", f"Expected 'edited: {note_id}', not {reply}.")


@check(
    "edit_note",
    "edit_note takes both arguments as plain text, and `replace` may be empty",
    why="Notes are full of brackets and backslashes. They are text, never a pattern.",
    read="Task 1: edit_note",
)
async def test_plain_text(homework, made):
    note_id, word = made.id(), made.word()
    notes = Notes({note_id: f"- [ ] {word} (1+1)"})
    async with homework.connect(notes) as client:
        await client.call("edit_note", note_id=note_id, find="[ ]", replace=r"C:\new")
        await client.call("edit_note", note_id=note_id, find=" (1+1)", replace="")
    wanted = rf"- C:\new {word}"
    expect(
        notes[note_id] == wanted,
        f"After two edits the note should hold {wanted!r}, but it holds {notes[note_id]!r}. "
        "Was the backslash in `replace` read as an escape?",
    )


@check(
    "edit_note",
    "an unknown id is a tool error that names the id and list_notes",
    why="A crash tells the model nothing. Say what was wrong, and which call would help.",
    read="A message that can be acted on",
)
async def test_unknown_id(homework, made):
    note_id = made.id()
    text = await refusal(
        homework, made.notes(1), "The id is unknown", note_id=note_id, find="a", replace="b"
    )
    expect(note_id in text, f"The message {text!r} should name the id {note_id!r}.")
    expect("list_notes" in text, f"The message {text!r} should send the model to list_notes.")


@check(
    "edit_note",
    "text that is not in the note is a tool error that names read_note",
    why="Told that it worked, the model tells the user so. Its copy of the note may be stale.",
    read="A message that can be acted on",
)
async def test_not_found(homework, made):
    notes = made.notes(1)
    arguments = {"note_id": next(iter(notes)), "find": made.word(), "replace": made.word()}
    text = await refusal(homework, notes, "The text is not in the note", **arguments)
    expect("read_note" in text, f"The message {text!r} should send the model to read_note.")


@check(
    "edit_note",
    "text that occurs more than once is a tool error that gives the count",
    why="To change the first, or all of them, is to guess, and a wrong guess damages the note.",
    read="A message that can be acted on",
)
async def test_ambiguous(homework, made):
    for count in (2, made.random.randint(3, 9)):
        note_id, find = made.id(), made.word()
        notes = Notes({note_id: " ".join(f"{find} {made.word()}" for _ in range(count))})
        arguments = {"note_id": note_id, "find": find, "replace": made.word()}
        text = await refusal(homework, notes, f"The text occurs {count} times", **arguments)
        expect(
            str(count) in re.findall(r"\d+", text),
            f"The message {text!r} should give the number of places, {count}.",
        )


@check(
    "edit_note",
    "the limits on `find` and `replace` are in the input schema",
    why="The model reads the schema before it calls, and the SDK enforces it for you.",
    read="Refuse early, in the schema",
)
async def test_schema(homework, made):
    async with homework.connect(made.notes(0)) as client:
        tools = {tool.name: tool for tool in (await client.sdk.list_tools()).tools}
    fields = tools["edit_note"].input_schema["properties"]
    for name, limit, value in (("find", "minLength", 1), ("replace", "maxLength", 10_000)):
        expect(
            fields[name].get(limit) == value,
            f"The schema of `{name}` should have {limit} {value}, but it is {fields[name]}.",
        )
