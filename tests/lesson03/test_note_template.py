from urllib.parse import quote

from mcp.types import INTERNAL_ERROR, INVALID_PARAMS, TextResourceContents

from grader.checking import Notes, check, expect
from grader.checking.offers import granted, refused

TEMPLATE = "note:///{+note_id}"


async def templates(client):
    listing = await client.sdk.list_resource_templates()
    return {template.uri_template: template for template in listing.resource_templates}


async def expect_read(client, notes, note_id, why=None):
    uri = f"note:///{quote(note_id)}"
    result = await granted(client.sdk.read_resource(uri), f"Reading {uri}", why=why)
    texts = [each.text for each in result.contents if isinstance(each, TextResourceContents)]
    expect(texts, f"Reading {uri} gave bytes, not text.", why="A host shows text; return a str.")
    expect(
        texts == [notes[note_id]],
        f"The note {note_id!r} holds {notes[note_id]!r}, but reading {uri} gave {texts[0]!r}.",
        why=why,
    )


@check(
    "note_template",
    "reading a note's URI gives its text",
    why="The URI is the note's address: whoever holds it can fetch the note.",
    read="Templates",
)
async def test_reads(homework, made):
    notes = Notes({made.id(): made.text(30) for _ in range(2)})
    async with homework.connect(notes) as client:
        expect(await templates(client), "The server lists no resource template.")
        for note_id in list(notes):
            await expect_read(client, notes, note_id)


@check(
    "note_template",
    "an id may have folders, spaces, #, % and accents",
    why="People name their notes as they please, and each note needs an address that works.",
    read="Templates",
)
async def test_odd_ids(homework, made):
    nested, odd, percent = (
        f"{made.word()}/2026/{made.word()}",
        f"C# or café? {made.word()}",
        "a%20b",
    )
    notes = Notes({note_id: made.text(30) for note_id in (nested, odd, percent, "a b")})
    async with homework.connect(notes) as client:
        await expect_read(
            client, notes, nested, "A plain variable in a template stops at the first slash."
        )
        await expect_read(client, notes, odd)
        await expect_read(
            client, notes, percent, "This id has a % of its own. Was it decoded twice?"
        )


@check(
    "note_template",
    "the template is listed with a description and its MIME type",
    why="The listing is how a host learns to form a note's URI, and how to show what it reads.",
    read="Templates",
    after=test_odd_ids,
)
async def test_listed(homework, made):
    async with homework.connect(made.notes(0)) as client:
        listed = await templates(client)
    expect(TEMPLATE in listed, f"Expected the template {TEMPLATE}, but there is {sorted(listed)}.")
    template = listed[TEMPLATE]
    expect((template.description or "").strip(), "The template has no description.")
    expect(
        template.mime_type == "text/markdown",
        f"The template's MIME type is {template.mime_type!r}; expected 'text/markdown'.",
    )


@check(
    "note_template",
    "a read gives the text exactly as it is now, even if that is empty",
    why="The user goes on editing while the server runs, and an empty note is still a note.",
    read="Task 1: note_template",
)
async def test_fresh(homework, made):
    notes, note_id = made.notes(0), made.id()
    async with homework.connect(notes) as client:
        for text in ("", f"  {made.word()}\n\nÉté\n"):
            notes[note_id] = text
            await expect_read(client, notes, note_id)


@check(
    "note_template",
    "an unknown id is the error -32602, with the id in its message",
    why="A host must be able to tell a missing note from an empty one, and from a broken server.",
    read="Templates",
)
async def test_unknown(homework, made):
    homework.crashes_allowed = True  # The check can say more about this crash than Python does.
    note_id = made.id()
    async with homework.connect(made.notes(1)) as client:
        request = client.sdk.read_resource(f"note:///{note_id}")
        reply = await refused(request, f"There is no note {note_id!r}, so reading it")
    crash = "-32603 says that the server is broken. It is what most exceptions turn into here."
    expect(
        reply.code == INVALID_PARAMS,
        f"For a missing note, expected the error -32602, but the reply was {reply}.",
        why=crash if reply.code == INTERNAL_ERROR else None,
    )
    expect(note_id in reply.text, f"The message {reply.text!r} should hold the id {note_id!r}.")
