from grader.checking import check
from tests.lesson13.trials import catches


@check(
    "delete_note",
    "the tests pass on right servers, and catch one that never deletes",
    why="A tool that never deletes passes every test of when it must not.",
    read="Scripting the model and the user",
)
async def test_deletes_nothing(homework, made):
    described = "says that it deleted the note, and keeps it"
    await catches(homework, made, "delete_note", "deletes_nothing", described, basic=True)


@check(
    "delete_note",
    "they catch a server that deletes when the form is cancelled",
    why="Cancel is a third answer, and code that looks only for decline takes it for a yes.",
    read="Scripting the model and the user",
)
async def test_cancel_is_yes(homework, made):
    described = "deletes when the form is cancelled"
    await catches(homework, made, "delete_note", "cancel_is_yes", described)


@check(
    "delete_note",
    "they catch a server that deletes when the form is accepted with confirm false",
    why="Accept means that the form was sent, not that its answer is yes.",
    read="Task 4: delete_note",
)
async def test_ignores_the_box(homework, made):
    described = "deletes when the form is accepted with confirm false"
    await catches(homework, made, "delete_note", "ignores_the_box", described)


@check(
    "delete_note",
    "they catch a server that deletes before it asks, and puts the note back after a no",
    why="If the answer never comes, the note is lost. The state at the end cannot show that.",
    read="Scripting the model and the user",
)
async def test_deletes_first(homework, made):
    described = "deletes before it asks, and puts the note back after a no"
    await catches(homework, made, "delete_note", "deletes_first", described)


@check(
    "delete_note",
    "they catch a server that works in one protocol era only",
    why="A Client that is given no `mode` speaks the newest era, and never tests the other.",
    read="In a project of your own",
)
async def test_one_era(homework, made):
    described = "works in one protocol era only"
    await catches(homework, made, "delete_note", "one_era", described)
