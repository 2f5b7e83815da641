from grader.checking import check, expect
from tests.lesson02.contracts import expect_hint

WRITERS = ["append_note", "add_tag", "edit_note", "delete_note"]
NAMES = ["read_note", *WRITERS]


async def five_tools(homework, made):
    async with homework.connect(made.notes(0)) as client:
        tools = {tool.name: tool for tool in (await client.sdk.list_tools()).tools}
    missing = [name for name in NAMES if name not in tools]
    expect(not missing, f"The server no longer lists {missing}.", why="All five must stay tools.")
    return {name: tools[name] for name in NAMES}


@check(
    "annotations",
    "only the tool that changes nothing is read-only",
    why="A host may run a read-only tool without asking, and must be able to ask about the rest.",
    read="Annotations",
)
async def test_read_only(homework, made):
    tools = await five_tools(homework, made)
    expect_hint(tools["read_note"], "read-only", True, "Which of its lines changes a note?")
    for name in WRITERS:
        expect_hint(tools[name], "read-only", False, "Are the notes the same after it has run?")


@check(
    "annotations",
    "a tool is destructive if, and only if, it can lose the user's text",
    why="A false alarm teaches the user to ignore warnings. A missing one costs them a note.",
    read="Annotations",
)
async def test_destructive(homework, made):
    tools = await five_tools(homework, made)
    for name in ("append_note", "add_tag"):
        expect_hint(tools[name], "destructive", False, "Can any of the old text be lost by it?")
    for name in ("edit_note", "delete_note"):
        expect_hint(tools[name], "destructive", True, "Is all the old text still there after it?")


@check(
    "annotations",
    "a tool is idempotent if, and only if, repeating a call changes nothing more",
    why="When a reply is lost, this hint tells the host whether it is safe to send the call again.",
    read="Annotations",
)
async def test_idempotent(homework, made):
    tools = await five_tools(homework, made)
    for name, truth, trial in [
        ("append_note", False, "Append the same line twice"),
        ("add_tag", True, "Add the same tag twice"),
        ("edit_note", False, "Replace 'a' with 'b' twice, in the note 'a a'"),
        ("delete_note", True, "Delete the same note twice"),
    ]:
        expect_hint(tools[name], "idempotent", truth, f"{trial}: what does the second call change?")


@check(
    "annotations",
    "no tool claims to reach beyond the notes",
    why="A host takes more care with a tool that can send data out, or bring strangers' text in.",
    read="Annotations",
)
async def test_closed_world(homework, made):
    for tool in (await five_tools(homework, made)).values():
        expect_hint(tool, "open-world", False, "What does it touch, other than the notes?")


@check(
    "annotations",
    "each tool has a title of its own, for people",
    why="The title is what the user reads when the host asks whether the tool may run.",
    read="A tool is a contract",
)
async def test_titles(homework, made):
    titles = []
    for name, tool in (await five_tools(homework, made)).items():
        title = (tool.title or getattr(tool.annotations, "title", None) or "").strip()
        expect(title, f"{name} has no title.")
        expect(title != name, f"The title of {name} only repeats its name.")
        expect(title not in titles, f"Two tools have the title {title!r}.")
        titles.append(title)
