from grader.checking import Notes, check, expect
from grader.checking.offers import listed_tool


@check(
    "read_note",
    "read_note gives the text of the note that is asked for",
    why="What the tool returns is all that the model will know of the note.",
    read="From function to tool",
)
async def test_text(homework, made):
    notes = made.notes(3)
    async with homework.connect(notes) as client:
        fields = (await listed_tool(client, "read_note")).input_schema.get("properties", {})
        expect(
            "note_id" in fields,
            f"read_note should take an argument named 'note_id'; it takes {sorted(fields)}.",
            why="A client passes arguments by name, so a parameter's name is part of the tool.",
        )
        for note_id, text in list(notes.items())[1:]:
            reply = await client.call("read_note", note_id=note_id)
            expect(reply.text == text, f"The note holds {text!r}, but the reply was {reply}.")


@check(
    "read_note",
    "read_note has a description, and requires note_id as a string",
    why="The model never sees your code. It chooses a tool, and fills it in, from these alone.",
    read="From function to tool",
)
async def test_listing(homework, made):
    async with homework.connect(made.notes(0)) as client:
        tool = await listed_tool(client, "read_note")
    expect((tool.description or "").strip(), "In tools/list, read_note has no description.")
    schema = tool.input_schema
    expect("note_id" in schema.get("required", []), "The schema lets the model leave note_id out.")
    field = schema["properties"]["note_id"]
    expect(field.get("type") == "string", f"note_id should be a string; its schema is {field}.")


@check(
    "read_note",
    "read_note gives the text exactly as it is now, even if that is empty",
    why="The model may go on to edit the note, so it must see what is really there.",
    read="Task 2: read_note",
)
async def test_exact(homework, made):
    note_id, text = made.id(), f"  {made.words(2)}\n\nÉté {made.word()}\n"
    notes = Notes({note_id: ""})
    async with homework.connect(notes) as client:
        empty = await client.attempt("read_note", note_id=note_id)
        notes[note_id] = text
        edited = await client.attempt("read_note", note_id=note_id)
    expect(
        empty.ok and empty.text == "",
        f"The note {note_id!r} exists and is empty, but the reply was {empty}.",
        why="An empty string is false in Python, yet an empty note is still a note.",
    )
    expect(edited.text == text, f"The user changed the note to {text!r}; the reply was {edited}.")


async def read_unknown(homework, made):
    homework.crashes_allowed = True  # The check can say more about this crash than Python does.
    note_id = made.id()
    async with homework.connect(made.notes(1)) as client:
        return note_id, await client.attempt("read_note", note_id=note_id)


@check(
    "read_note",
    "read_note answers an unknown id with a tool error",
    why="Only a result marked isError tells the model that this is no note, and that it may retry.",
    read="From function to tool",
)
async def test_unknown(homework, made):
    note_id, reply = await read_unknown(homework, made)
    expect(not reply.ok, f"There is no note {note_id!r}, yet the call succeeded with {reply}.")
    expect(reply.is_tool_error, f"Expected a tool error, but the reply was {reply}.")
    expect(
        reply.text != "Error executing tool read_note",
        f"For an unknown id the model is told only {reply.text!r}. That is how a crash looks.",
        why="The SDK hides the text of an exception that you did not plan for, such as KeyError.",
    )


@check(
    "read_note",
    "the error holds the id, and points to list_notes",
    why="A model mends its own mistake if it is told what was wrong and what to do next.",
    read="From function to tool",
    after=test_unknown,
)
async def test_message(homework, made):
    note_id, reply = await read_unknown(homework, made)
    expect(note_id in reply.text, f"The message {reply.text!r} should hold the id {note_id!r}.")
    expect("list_notes" in reply.text, f"The message {reply.text!r} should name list_notes.")
