from grader.checking import check
from tests.lesson13.trials import catches


@check(
    "append_note",
    "the tests pass on right servers, and catch one that stores nothing",
    why="The reply is what a server says. Only the notes show what it did.",
    read="Reach it, then notice it",
)
async def test_stores_nothing(homework, made):
    described = "says that it appended, and stores nothing"
    await catches(homework, made, "append_note", "stores_nothing", described, basic=True)


@check(
    "append_note",
    "they catch a server that loses the note's old text",
    why="That the new text is there says nothing about the old.",
    read="Reach it, then notice it",
)
async def test_replaces_the_text(homework, made):
    described = "loses the note's old text"
    await catches(homework, made, "append_note", "replaces_the_text", described)


@check(
    "append_note",
    "they catch a server that appends to the other notes too",
    why="A promise about what does not change needs something that could have.",
    read="Reach it, then notice it",
)
async def test_appends_to_all(homework, made):
    described = "appends to the other notes too"
    await catches(homework, made, "append_note", "appends_to_all", described)


@check(
    "append_note",
    "they catch a server that reports an unknown id as a success",
    why="A host tells a failure by `is_error`, whatever the text says.",
    read="Testing a failure",
)
async def test_error_as_success(homework, made):
    described = "reports an unknown id as a success"
    await catches(homework, made, "append_note", "error_as_success", described)


@check(
    "append_note",
    "they catch a server that refuses an unknown id, but creates the note",
    why="An error tells the model that nothing happened, so that must be true.",
    read="Testing a failure",
)
async def test_creates_the_note(homework, made):
    described = "refuses an unknown id, but creates the note"
    await catches(homework, made, "append_note", "creates_the_note", described)
