from urllib.parse import quote, unquote

from grader.checking import Notes, check, expect
from grader.checking.offers import granted

STATS = "pkb://stats"
ONE_SPELLING = "That encodes too much. Updates name a URI letter for letter, so it must not vary."


async def listing(client):
    return (await granted(client.sdk.list_resources(), "Listing the resources")).resources


async def listed(homework, notes):
    async with homework.connect(notes) as client:
        return await listing(client)


def names(resources):
    return [resource.name for resource in resources if resource.uri != STATS]


def entry(resources, note_id):
    found = [resource for resource in resources if resource.name == note_id]
    expect(found, f"No entry has the name {note_id!r}. The names are {names(resources)}.")
    return found[0]


@check(
    "listing",
    "each note is listed by its id, as Markdown",
    why="A host fills its picker from this list. A note that is not in it cannot be picked.",
    read="Listing",
)
async def test_entries(homework, made):
    notes = made.notes(3)
    resources = await listed(homework, notes)
    for note_id in notes:
        mime_type = entry(resources, note_id).mime_type
        expect(
            mime_type == "text/markdown",
            f"{note_id!r} is listed with the MIME type {mime_type!r}; expected 'text/markdown'.",
            why="The MIME type tells the host how to show the note.",
        )


@check(
    "listing",
    "each entry has the note's encoded URI",
    why="The host reads the URI just as it is listed. Unencoded, a # or a ? would cut it short.",
    read="Templates",
)
async def test_uris(homework, made):
    ids = [made.id(), f"{made.word()}/{made.word()}", f"C# or café? {made.word()}"]
    resources = await listed(homework, Notes(dict.fromkeys(ids, made.text(20))))
    for note_id in ids:
        uri, wanted = entry(resources, note_id).uri, f"note:///{quote(note_id)}"
        overdone = unquote(uri) == unquote(wanted) and len(uri) > len(wanted)
        expect(
            uri == wanted,
            f"{note_id!r} is listed with the URI {uri!r}; expected {wanted!r}.",
            why=ONE_SPELLING if overdone else None,
        )


@check(
    "listing",
    "each entry has the note's size in bytes",
    why="A host judges from the size whether a note will fit, before it reads it.",
    read="Listing",
)
async def test_sizes(homework, made):
    notes = Notes({made.id(): text for text in (made.text(), "", f"{made.word()} été 日本\n")})
    resources = await listed(homework, notes)
    for note_id, text in notes.items():
        size, wanted = entry(resources, note_id).size, len(text.encode())
        cause = " That is its number of characters." if size == len(text) else ""
        expect(size == wanted, f"A note of {wanted} bytes is listed with the size {size}.{cause}")


@check(
    "listing",
    "pkb://stats comes first, then the notes in sorted order",
    why="A list that keeps its order is one in which the user can find things.",
    read="Task 2: listing",
)
async def test_order(homework, made):
    first, second, third = sorted(made.id() for _ in range(3))
    resources = await listed(homework, Notes({second: "a", third: "b", first: "c"}))
    uris = [resource.uri for resource in resources]
    expect(
        STATS in uris,
        f"{STATS} has dropped off the list.",
        why="An override replaces the SDK's own method, which lists what the decorator registered.",
    )
    expect(uris[0] == STATS, f"{STATS} should come first, but the order is {uris}.")
    wanted = [first, second, third]
    expect(names(resources) == wanted, f"Expected the notes {wanted}, not {names(resources)}.")


@check(
    "listing",
    "the list follows the notes as they change",
    why="A server runs for days, and the user goes on writing.",
    read="Listing",
)
async def test_fresh(homework, made):
    notes = made.notes(2)
    async with homework.connect(notes) as client:
        await listing(client)
        notes.popitem()
        notes[made.id()] = made.text(20)
        now = sorted(names(await listing(client)))
    expect(
        now == sorted(notes),
        f"After the user deleted one note and made another, the notes are {sorted(notes)}, but "
        f"the list has {now}.",
    )
