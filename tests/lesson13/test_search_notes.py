from grader.checking import check
from tests.lesson13.trials import catches


@check(
    "search_notes",
    "the tests pass on right servers, and catch one that finds every note",
    why="A search is as much about what it leaves out as about what it finds.",
    read="Reach it, then notice it",
)
async def test_finds_everything(homework, made):
    described = "returns every note, whatever the query"
    await catches(homework, made, "search_notes", "finds_everything", described, basic=True)


@check(
    "search_notes",
    "they catch a server that misses a match in another letter case",
    why="Test data that is all lower case hides this bug, and real notes are not.",
    read="Reach it, then notice it",
)
async def test_minds_the_case(homework, made):
    described = "misses a match in another letter case"
    await catches(homework, made, "search_notes", "minds_the_case", described)


@check(
    "search_notes",
    "they catch a server that treats finding nothing as an error",
    why="A model that gets an error tries again. An empty list tells it the truth.",
    read="Task 2: search_notes",
)
async def test_nothing_is_an_error(homework, made):
    described = "treats finding nothing as an error"
    await catches(homework, made, "search_notes", "nothing_is_an_error", described)


@check(
    "search_notes",
    "they catch a server that returns one more than the limit that it is given",
    why="A limit does nothing until there is more to find than it allows.",
    read="Reach it, then notice it",
)
async def test_one_too_many(homework, made):
    described = "returns one more than the limit that it is given"
    await catches(homework, made, "search_notes", "one_too_many", described)


@check(
    "search_notes",
    "they catch a server that has no limit unless it is given one",
    why="Most calls leave an optional argument out, so its default matters most.",
    read="Task 2: search_notes",
)
async def test_no_default_limit(homework, made):
    described = "has no limit unless it is given one"
    await catches(homework, made, "search_notes", "no_default_limit", described)
