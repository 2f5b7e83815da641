from urllib.parse import quote

from grader.checking import Notes, check, expect
from tests.lesson04.prompting import expect_refusal, messages_of, text_in

BUDGET = 2000


def uri_of(note_id):
    return f"note:///{quote(note_id)}"


async def digest(homework, notes, folder):
    async with homework.connect(notes) as client:
        return await messages_of(client, "digest_folder", folder=folder)


def attached(messages):
    """The embedded contents and the links, in order."""
    blocks = [message.content for message in messages if message.content.type != "text"]
    return [getattr(block, "resource", block) for block in blocks]


def is_embedded(attachment):
    return hasattr(attachment, "text")


async def digest_of_sizes(homework, made, *sizes):
    """The ids and the attachments, for a folder whose notes have these lengths, in order."""
    folder = made.word()
    notes = Notes({f"{folder}/{n} {made.word()}": "é" * size for n, size in enumerate(sizes)})
    found = {each.uri: each for each in attached(await digest(homework, notes, folder))}
    for note_id, text in notes.items():
        expect(
            uri_of(note_id) in found,
            f"Of notes with {list(sizes)} characters, that with {len(text)} is neither embedded "
            f"nor linked as {uri_of(note_id)}. The URIs are {list(found)}.",
            why="A note that is dropped in silence makes the digest look complete when it is not.",
        )
    return list(notes), [found[uri_of(note_id)] for note_id in notes]


@check(
    "digest_folder",
    "each note is embedded, with its URI, its MIME type and its text",
    why="Embedded, a note is a document that the host can show, and keep apart from your words.",
    read="Attaching notes",
)
async def test_embeds(homework, made):
    folder = made.word()
    notes = Notes({f"{folder}/{name}": made.text(40) for name in (made.word(), "C# tips")})
    messages = await digest(homework, notes, folder)
    embedded = {each.uri: each for each in attached(messages) if is_embedded(each)}
    kinds = [message.content.type for message in messages]
    expect(embedded, f"No message holds an embedded resource. Their kinds are {kinds}.")
    for note_id, text in notes.items():
        uri = uri_of(note_id)
        expect(uri in embedded, f"Nothing is embedded as {uri}. The URIs are {list(embedded)}.")
        note = embedded[uri]
        expect(note.text == text, f"{uri} should hold {text!r}, but it holds {note.text!r}.")
        expect(
            note.mime_type == "text/markdown",
            f"{uri} has the MIME type {note.mime_type!r}; expected 'text/markdown'.",
        )


@check(
    "digest_folder",
    "the folder's notes come in sorted order, and the instruction last",
    why="The model should get what the user chose and no more, and then be told what to do.",
    read="Task 2: digest_folder",
)
async def test_layout(homework, made):
    folder = made.word()
    inside = [f"{folder}/a", f"{folder}/b/{made.word()}", f"{folder}/c"]
    outside = [f"{folder}shop/a", f"a/{folder}/b", folder]
    ids = [inside[1], *outside, inside[2], inside[0]]
    messages = await digest(homework, Notes(dict.fromkeys(ids, made.text(20))), folder)
    uris, wanted = [each.uri for each in attached(messages)], [*map(uri_of, inside)]
    expect(uris == wanted, f"For the folder {folder!r}, expected {wanted}, but got {uris}.")
    kinds = [message.content.type for message in messages]
    expect(
        kinds[3:] == ["text"] and text_in(messages[-1]).strip(),
        f"Expected the three notes and then one instruction, but the kinds are {kinds}.",
    )
    roles = [message.role for message in messages]
    expect("assistant" not in roles, f"Every message should be the user's; the roles are {roles}.")


@check(
    "digest_folder",
    "a note that does not fit in the budget becomes a link",
    why="All that is embedded goes into the model's context, at the user's expense.",
    read="Attaching notes",
)
async def test_budget(homework, made):
    ids, [*first, last] = await digest_of_sizes(homework, made, 700, 800, 501)
    spent = sum(len(each.text) for each in [*first, last] if is_embedded(each))
    expect(spent <= BUDGET, f"{spent} characters of notes were embedded; the budget is {BUDGET}.")
    expect(
        not is_embedded(last),
        "A note of 501 characters was cut short to fit in the last 500.",
        why="The model would take the part for the whole. A link at least does not mislead.",
    )
    expect(
        all(map(is_embedded, first)),
        "Notes of 700 and 800 characters both fit, but were not both embedded.",
        why="The budget counts characters, and only those of the notes.",
    )
    expect(last.name == ids[-1], f"The link's name should be {ids[-1]!r}, not {last.name!r}.")


@check(
    "digest_folder",
    "later notes still get the room that is left, to the last character",
    why="A host need not follow links, so whatever can be embedded should be.",
    read="Task 2: digest_folder",
    after=test_budget,
)
async def test_room_left(homework, made):
    _, [_, _, short, exact] = await digest_of_sizes(homework, made, 1500, 900, 100, 400)
    expect(
        is_embedded(short),
        "After 1500 characters embedded and 900 linked, a note of 100 was not embedded.",
        why="A link uses none of the budget, so one long note need not push out the short ones.",
    )
    expect(is_embedded(exact), "A note that fills the budget exactly was not embedded.")


@check(
    "digest_folder",
    "a folder with no notes is the error -32602, with the folder in its message",
    why="Asked for a digest of nothing, a model may make one up. The user should hear of it.",
    read="Arguments are strings",
)
async def test_no_notes(homework, made):
    async with homework.connect(made.notes(1)) as client:
        await expect_refusal(homework, client, "digest_folder", "folder", folder=made.word())
