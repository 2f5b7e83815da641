import re

from grader.checking import Notes, check, expect
from tests.lesson04.prompting import expect_refusal, messages_of, text_in


async def listed(client):
    prompts = {prompt.name: prompt for prompt in (await client.sdk.list_prompts()).prompts}
    expect(
        "review_note" in prompts,
        f"The server lists no prompt named 'review_note'. Its prompts are {sorted(prompts)}.",
        why="A function becomes a prompt only when it is registered, and it takes its own name.",
    )
    return prompts["review_note"]


async def review(client, note_id, **arguments):
    messages = await messages_of(client, "review_note", note_id=note_id, **arguments)
    roles = [message.role for message in messages]
    expect("assistant" not in roles, f"Every message should be the user's; the roles are {roles}.")
    return "\n".join(map(text_in, messages))


def words(text):
    return re.findall(r"\w+", text)


@check(
    "review_note",
    "review_note holds the note's text, and an instruction",
    why="The messages are all that the model gets. It may have no way to fetch the note.",
    read="Declaring a prompt",
)
async def test_holds_the_note(homework, made):
    note_id, text = made.id(), f"{made.text(300)}\n\n{made.text(300)}"
    async with homework.connect(Notes({**made.notes(1), note_id: text})) as client:
        arguments = {each.name: each for each in (await listed(client)).arguments or []}
        expect(
            {"note_id", "focus"} <= arguments.keys(),
            f"review_note should take 'note_id' and 'focus'; it takes {sorted(arguments)}.",
            why="A client passes arguments by name, so a parameter's name is part of the prompt.",
        )
        said = await review(client, note_id, focus="")
    expect(text in said, f"The messages do not hold the note's whole text: {said[:150]!r}.")
    expect(
        words(said.replace(text, "")),
        "The messages hold the note, and nothing else.",
        why="The prompt's name and description stay in the menu. The model must be told the job.",
    )


@check(
    "review_note",
    "the menu entry has a title and descriptions, and requires only note_id",
    why="This entry is all that the user has to go by, in picking the prompt and filling it in.",
    read="Declaring a prompt",
)
async def test_menu(homework, made):
    async with homework.connect(made.notes(0)) as client:
        prompt = await listed(client)
    expect((prompt.title or "").strip(), "review_note has no title.")
    expect((prompt.description or "").strip(), "review_note has no description.")
    for each in prompt.arguments:
        expect((each.description or "").strip(), f"The argument {each.name!r} has no description.")
    required = [each.name for each in prompt.arguments if each.required]
    expect(required == ["note_id"], f"Only 'note_id' should be required, but {required} are.")


@check(
    "review_note",
    "a focus reaches the model, along with the note",
    why="The user typed it because it is what they care about.",
    read="Task 1: review_note",
)
async def test_focus(homework, made):
    note_id, text, focus = made.id(), made.text(30), made.words(2)
    async with homework.connect(Notes({note_id: text})) as client:
        said = await review(client, note_id, focus=focus)
        plain = await review(client, note_id, focus="")
    expect(focus in said, f"The focus {focus!r} is not in the messages: {said!r}.")
    expect(text in said, f"With a focus, the note's text is not in the messages: {said!r}.")
    # The wording is the student's own, and may change with a focus. Some of it must be left.
    instruction = set(words(plain.replace(text, "").casefold()))
    expect(
        instruction & set(words(said.casefold())),
        f"With a focus, the instruction is gone: {said!r}.",
        why="A focus adds to the request. On its own, it does not say what the model is to do.",
    )


@check(
    "review_note",
    "with no focus, or a blank one, nothing is said about a focus",
    why="A host may send a blank for a box that the user skipped, and the model reads every word.",
    read="Arguments are strings",
    after=test_focus,
)
async def test_no_focus(homework, made):
    note_id, focus = made.id(), made.word()
    async with homework.connect(Notes({note_id: made.text(20)})) as client:
        plain, focused = await review(client, note_id), await review(client, note_id, focus=focus)
        expect(
            words(plain) not in (words(focused.replace(focus, gap)) for gap in ("", "None")),
            f"With no focus, the sentence about it is still there: {plain!r}.",
        )
        for blank in ("", "  "):
            said = await review(client, note_id, focus=blank)
            expect(
                said == plain,
                f"A focus of {blank!r} should count as none, but it gave {said!r}, not {plain!r}.",
            )


@check(
    "review_note",
    "an unknown id is the error -32602, with the id in its message",
    why="Whatever a prompt returns is sent to the model. A typo should go back to the user.",
    read="Arguments are strings",
)
async def test_unknown(homework, made):
    async with homework.connect(made.notes(1)) as client:
        await expect_refusal(
            homework, client, "review_note", "note_id", note_id=made.id(), focus=made.word()
        )
