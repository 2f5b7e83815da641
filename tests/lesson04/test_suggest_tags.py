from grader.checking import Notes, check, expect
from tests.lesson04.prompting import expect_refusal, messages_of, text_in


def collection(made, *tag_counts):
    """Notes with so many tags each, stored backwards. Gives (id, body, tags) for each, by id."""
    ids = sorted(made.id() for _ in tag_counts)
    rows = [
        (note_id, made.text(20), " ".join(f"#{made.word()}" for _ in range(count)))
        for note_id, count in zip(ids, tag_counts, strict=True)
    ]
    return Notes({note_id: f"{body} {tags}".strip() for note_id, body, tags in rows[::-1]}), rows


async def answers(client, note_id, **arguments):
    """The text of each assistant message."""
    messages = await messages_of(client, "suggest_tags", note_id=note_id, **arguments)
    return [text_in(message) for message in messages if message.role == "assistant"]


@check(
    "suggest_tags",
    "an instruction, then each example and its tags, then the note",
    why="The model takes the assistant's messages for its own, and goes on in their style.",
    read="Teaching by example",
)
async def test_layout(homework, made):
    notes, [(_, body, tags), (note_id, question, _)] = collection(made, 2, 0)
    async with homework.connect(notes) as client:
        messages = await messages_of(client, "suggest_tags", note_id=note_id, examples="1")
    roles, wanted = [message.role for message in messages], ["user", "user", "assistant", "user"]
    expect(roles == wanted, f"With one example, expected the roles {wanted}, but got {roles}.")
    kinds = [message.content.type for message in messages]
    expect(set(kinds) == {"text"}, f"Every message should be plain text; the kinds are {kinds}.")
    instruction, example, answer, last = map(text_in, messages)
    expect(instruction.strip(), "The first message should be your instruction, but it is empty.")
    expect(body in example, f"The second message should be the example {body!r}, not {example!r}.")
    expect(answer == tags, f"The assistant should say {tags!r}, but it says {answer!r}.")
    expect(question in last, f"The last message should be the note {question!r}, not {last!r}.")


@check(
    "suggest_tags",
    "each note is shown as its body alone, without its tags",
    why="If each question holds its own answer, all that the model learns is to copy.",
    read="Teaching by example",
)
async def test_bodies(homework, made):
    notes, [(_, body, _), (note_id, question, _)] = collection(made, 2, 1)
    async with homework.connect(notes) as client:
        messages = await messages_of(client, "suggest_tags", note_id=note_id, examples="1")
    for what, message, wanted in [("example", messages[1], body), ("note", messages[-1], question)]:
        text = text_in(message)
        fault = "still holds its tags" if "#" in text else "is not its body alone"
        expect(text == wanted, f"The {what} {fault}: expected {wanted!r}, but got {text!r}.")


@check(
    "suggest_tags",
    "the examples are the first other notes that have tags",
    why="An untagged note teaches the model to say nothing, and must not use up a place.",
    read="Task 3: suggest_tags",
)
async def test_choice(homework, made):
    notes, rows = collection(made, 0, 1, 1, 0, 2, 1)
    _, (note_id, _, own), (_, _, first), _, (_, _, second), _ = rows
    async with homework.connect(notes) as client:
        said = await answers(client, note_id, examples="2")
    expect(
        own not in said,
        f"The note {note_id!r} is one of its own examples.",
        why="A model that has just seen the answer repeats it, and suggests nothing new.",
    )
    expect("" not in said, "One of the examples is a note that has no tags.")
    expect(
        len(said) <= 2,
        f"With examples='2', there were {len(said)} examples.",
        why="Each example takes up room in the model's context, so the user says how many.",
    )
    expect(
        said == [first, second],
        f"By sorted id, the first two other notes with tags have {[first, second]}, but the "
        f"examples have {said}.",
    )


@check(
    "suggest_tags",
    "examples says how many, and a blank means three",
    why="Every argument of a prompt is a string, and a box that was skipped may come as a blank.",
    read="Arguments are strings",
    after=test_choice,
)
async def test_count(homework, made):
    notes, [*others, (note_id, _, _)] = collection(made, 1, 1, 1, 1, 1, 1, 0)
    async with homework.connect(notes) as client:
        for value, wanted in [("0", 0), ("5", 5), (None, 3), ("", 3), (" ", 3)]:
            arguments = {} if value is None else {"examples": value}
            count = len(await answers(client, note_id, **arguments))
            how = "examples left out" if value is None else f"examples={value!r}"
            expect(count == wanted, f"With {how}, expected {wanted} examples, but got {count}.")
        for other, _, _ in others[1:]:
            del notes[other]
        count = len(await answers(client, note_id, examples="4"))
    expect(count == 1, f"Only one other note has tags, yet examples='4' gave {count} examples.")


@check(
    "suggest_tags",
    "a bad number or an unknown id is the error -32602, naming it",
    why="No schema stands guard over a prompt's arguments. Whatever was typed reaches your code.",
    read="Arguments are strings",
)
async def test_refusals(homework, made):
    notes = made.notes(1)
    async with homework.connect(notes) as client:
        for value in ("three", "6", "-1", "2.5"):
            await expect_refusal(
                homework, client, "suggest_tags", "examples", note_id=min(notes), examples=value
            )
        await expect_refusal(homework, client, "suggest_tags", "note_id", note_id=made.id())
