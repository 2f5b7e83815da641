from mcp.types import (
    CompleteRequest,
    CompleteRequestParams,
    CompleteResult,
    CompletionArgument,
    CompletionContext,
    PromptReference,
    ResourceTemplateReference,
)

from grader.checking import Notes, check, expect
from grader.checking.offers import completed, granted

EXPLAIN = PromptReference(name="explain_section")


def note_with(*headings):
    return "".join(f"## {heading}\nSome text.\n" for heading in headings)


async def suggested_headings(homework, made, headings, typed):
    """What is suggested for a note with these headings, which lies between two others."""
    before, note_id, after = sorted(made.id() for _ in range(3))
    decoy = note_with(f"{typed}{made.word()}")
    notes = Notes({before: decoy, note_id: note_with(*headings), after: decoy})
    async with homework.connect(notes) as client:
        return (await completed(client, EXPLAIN, "heading", typed, {"note_id": note_id})).values


@check(
    "completion",
    "note_id is completed from the sorted ids, in any prompt",
    why="Nobody remembers an id to the letter. Suggestions let the user pick one.",
    read="Completing with context",
)
async def test_ids(homework, made):
    start = made.word()
    wanted = [f"{start}-a", f"{start}-b"]
    notes = Notes(dict.fromkeys([wanted[1], made.id(), f"a/{start}", wanted[0]], ""))
    async with homework.connect(notes) as client:
        for name in ("explain_section", "suggest_tags"):
            values = (await completed(client, PromptReference(name=name), "note_id", start)).values
            expect(
                values == wanted,
                f"In {name}, the ids that begin with {start!r} are {wanted}, but got {values}.",
            )


@check(
    "completion",
    "heading is completed from the chosen note, in its order, each once",
    why="The user has picked the note already, and knows its headings in the order they come.",
    read="Completing with context",
)
async def test_headings(homework, made):
    a, b, c = sorted(made.word() for _ in range(3))
    values = await suggested_headings(homework, made, [b, c, b, a], "")
    expect(set(values) == {a, b, c}, f"The note has the headings {[b, c, a]}, but got {values}.")
    expect(len(values) == 3, f"A heading that the note repeats is suggested twice: {values}.")
    expect(values == [b, c, a], f"Expected {[b, c, a]}, in the note's order, but got {values}.")


@check(
    "completion",
    "a suggestion begins with the typed text, whatever the case of either",
    why="The user will not type the capitals, yet the value must be spelt as it really is.",
    read="Task 4: completion",
    after=test_headings,
)
async def test_typed(homework, made):
    word = made.word()
    typed, wanted = word.capitalize(), [f"{word.upper()} one", f"{word} two"]
    values = await suggested_headings(homework, made, [*wanted, f"On {word}", made.word()], typed)
    expect(values == wanted, f"For the heading {typed!r}, expected {wanted}, but got {values}.")
    async with homework.connect(Notes(dict.fromkeys(wanted, ""))) as client:
        values = (await completed(client, EXPLAIN, "note_id", typed)).values
    expect(values == wanted, f"For the id {typed!r}, expected {wanted}, but got {values}.")


@check(
    "completion",
    "until a real note is chosen, there are no headings and no error",
    why="The user is still typing, and a client need not send any context at all.",
    read="Completing with context",
    after=test_headings,
)
async def test_no_note_chosen(homework, made):
    homework.crashes_allowed = True  # The check can say more about this crash than Python does.
    contexts = {
        "no context at all": None,
        "a context that has no arguments": CompletionContext(),
        "a context that lacks note_id": CompletionContext(arguments={"heading": ""}),
        "a mistyped note_id": CompletionContext(arguments={"note_id": made.id()}),
    }
    argument = CompletionArgument(name="heading", value="")
    async with homework.connect(Notes({made.id(): note_with(made.word())})) as client:
        for what, context in contexts.items():
            params = CompleteRequestParams(ref=EXPLAIN, argument=argument, context=context)
            sent = client.sdk.session.send_request(CompleteRequest(params=params), CompleteResult)
            values = (await granted(sent, f"With {what}, the request")).completion.values
            expect(not values, f"With {what}, expected no suggestions, but got {values}.")


@check(
    "completion",
    "nothing is suggested for other arguments, or for a resource template",
    why="One handler gets every completion request, for all of a server's prompts and templates.",
    read="Task 4: completion",
)
async def test_other_questions(homework, made):
    note_id = made.id()
    questions = {
        "another argument of explain_section": (EXPLAIN, made.word()),
        "a heading in another prompt": (PromptReference(name="suggest_tags"), "heading"),
        "a resource template": (ResourceTemplateReference(uri="note:///{+note_id}"), "note_id"),
    }
    async with homework.connect(Notes({note_id: note_with(made.word())})) as client:
        for what, (ref, name) in questions.items():
            values = (await completed(client, ref, name, "", {"note_id": note_id})).values
            expect(not values, f"For {what}, expected no suggestions, but got {values}.")
