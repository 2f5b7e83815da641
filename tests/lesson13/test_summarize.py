from grader.checking import check
from tests.lesson13.trials import catches


@check(
    "summarize",
    "the tests pass on right servers, and catch one that ignores the model's reply",
    why="You script the model, so you know to the letter what the summary must be.",
    read="Scripting the model and the user",
)
async def test_ignores_the_model(homework, made):
    described = "returns the start of the note in place of the model's reply"
    await catches(homework, made, "summarize", "ignores_the_model", described, basic=True)


@check(
    "summarize",
    "they catch a server that calls a note of exactly 80 characters too short",
    why="`<` and `<=` agree on every value but one.",
    read="Reach it, then notice it",
)
async def test_eighty_is_short(homework, made):
    described = "calls a note of exactly 80 characters too short"
    await catches(homework, made, "summarize", "eighty_is_short", described)


@check(
    "summarize",
    "they catch a server that pays for a sample of a short note, and throws it away",
    why="The reply is right and the bill is wrong. Only the model's side shows it.",
    read="Scripting the model and the user",
)
async def test_samples_anyway(homework, made):
    described = "pays for a sample of a short note, and throws it away"
    await catches(homework, made, "summarize", "samples_anyway", described)


@check(
    "summarize",
    "they catch a server that shows the model only the first 900 characters of a note",
    why="A scripted model gives its reply whatever it is asked, so test what it was asked.",
    read="Scripting the model and the user",
)
async def test_cuts_the_note(homework, made):
    described = "shows the model only the first 900 characters of a note"
    await catches(homework, made, "summarize", "cuts_the_note", described)


@check(
    "summarize",
    "they catch a server that gives a tool error for an unknown id, in place of -32602",
    why="The two kinds of error reach the caller by different paths.",
    read="Testing a failure",
)
async def test_wrong_kind_of_error(homework, made):
    described = "gives a tool error for an unknown id, in place of -32602"
    await catches(homework, made, "summarize", "wrong_kind_of_error", described)
