import io
import zipfile

from mcp.types import ResourceLink

from grader.checking import Notes, check, expect, fail
from tests.lesson09.visitor import EXPORT, READ, WRITE, visit

MAX_NOTE_BYTES = 10_000  # A small zip can unpack to gigabytes.


async def link_to(client, **arguments):
    reply = await client.call("export_notes", **arguments)
    links = [block for block in reply.result.content if isinstance(block, ResourceLink)]
    expect(len(links) == 1, f"The reply should hold one ResourceLink; it holds {len(links)}.")
    expect(
        links[0].uri.startswith("http"),
        f"The link {links[0].uri!r} is not a full URL.",
        why="The host gets the link alone, with nothing to resolve it against.",
    )
    return links[0]


async def all_notes_link(visitor):
    visitor.sign_in(READ, EXPORT)
    async with visitor.client() as client:
        return await link_to(client)


async def unpacked(visitor, link):
    response = await visitor.web.get(link.uri)
    expect(
        response.status_code == 200,
        f"GET {link.uri} with {READ} and {EXPORT} got {response.status_code}; expected 200.",
        why="The link must lead to your route, whose path starts at the root of the server."
        if response.status_code == 404
        else None,
    )
    try:
        with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
            methods = {entry.compress_type for entry in archive.infolist()}
            ordinary = methods <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
            expect(ordinary, "The zip should be stored or deflated, which every system can open.")
            return {name: archive.open(name).read(MAX_NOTE_BYTES) for name in archive.namelist()}
    except zipfile.BadZipFile:
        fail(
            f"The download, of {len(response.content)} bytes, is not a whole zip file.",
            why="A zip ends with its table of contents, which is written when it is closed.",
        )


def expect_files(files, note_ids, described, why=None):
    found, wanted = sorted(files), sorted(f"{note_id}.md" for note_id in note_ids)
    expect(found == wanted, f"{described} should hold {wanted}; it holds {found}.", why=why)


@check(
    "export",
    "export_notes links to a zip that unpacks to the same notes",
    why="An export is the user's backup. It must give back every note, byte for byte.",
    read="Task 4: export",
)
async def test_round_trip(homework, made):
    notes = made.notes(2)
    notes[f"{made.word()}/café"] = f"  {made.word()} – 日本語\r\n{made.word()}\n\n"
    async with visit(homework, made, notes) as visitor:
        files = await unpacked(visitor, await all_notes_link(visitor))
    expect_files(files, notes, "The zip")
    for note_id, text in notes.items():
        found = files[f"{note_id}.md"]
        expect(found == text.encode(), f"{note_id}.md should be {text.encode()}; it is {found}.")


@check(
    "export",
    "the link and the download say that they are a zip, and the reply holds no secret",
    why="A tool's reply goes into the model's context and the host's history.",
    read="Big results travel by link",
)
async def test_reply(homework, made):
    notes = made.notes(2)
    async with visit(homework, made, notes) as visitor:
        token = visitor.sign_in(READ, EXPORT)
        async with visitor.client() as client:
            link = await link_to(client)
        reply = str(client.frames)
        expect(token not in reply, "The reply holds the caller's token.")
        expect(not any(text in reply for text in notes.values()), "The reply holds a note's text.")
        sent_as = (await visitor.web.get(link.uri)).headers.get("Content-Type")
    for what, found in (("link's mime_type", link.mime_type), ("download's type", sent_as)):
        expect(
            found == "application/zip",
            f"The {what} is {found!r}; expected 'application/zip'.",
            why="The type is how a host knows to save the file, and not to show it.",
        )


@check(
    "export",
    "a folder's export holds the notes in it and below it, and no others",
    why="The user may be about to hand this zip to somebody else.",
    read="Task 4: export",
)
async def test_folder(homework, made):
    plain, odd = made.word(), f"{made.word()} R&D #1"
    inside = {
        plain: [f"{plain}/{made.word()}", f"{plain}/{made.word()}/{made.word()}"],
        odd: [f"{odd}/{made.word()}"],
    }
    outside = [plain, f"{plain}s/{made.word()}", f"{made.word()}/{plain}/{made.word()}"]
    notes = Notes({each: made.text() for each in (*inside[plain], *inside[odd], *outside)})
    async with visit(homework, made, notes) as visitor:
        visitor.sign_in(READ, EXPORT)
        async with visitor.client() as client:
            links = {folder: await link_to(client, folder=folder) for folder in inside}
        for folder, link in links.items():
            described = f"The zip of the folder {folder!r}, from {link.uri},"
            why = (
                "In a URL, & and # end a value unless they are encoded." if folder == odd else None
            )
            expect_files(await unpacked(visitor, link), inside[folder], described, why)


@check(
    "export",
    "a folder with no notes is a tool error that names it",
    why="It is most likely a slip. An empty zip would pass for a backup until it was needed.",
    read="Task 4: export",
)
async def test_no_notes(homework, made):
    folder = made.word()
    async with visit(homework, made, made.notes(1)) as visitor:
        visitor.sign_in(READ, EXPORT)
        async with visitor.client() as client:
            reply = await client.attempt("export_notes", folder=folder)
    expect(not reply.ok, f"No note is in the folder {folder!r}, yet the call succeeded.")
    expect(
        reply.is_tool_error and folder in reply.text,
        f"Expected a tool error that names {folder!r}, but the reply was {reply}.",
    )


@check(
    "export",
    "the link is a 401 without a valid token",
    why="The SDK guards /mcp alone. A custom route is open to all until it checks for itself.",
    read="Big results travel by link",
)
async def test_needs_token(homework, made):
    async with visit(homework, made, made.notes(1)) as visitor:
        link = await all_notes_link(visitor)
        del visitor.web.headers["Authorization"]
        for described in ("no token", "a made-up token"):
            response = await visitor.web.get(link.uri)
            status = response.status_code
            expect(status == 401, f"With {described}, the download got {status}; expected 401.")
            visitor.expect_way_to_sign_in(response)
            visitor.show(made.id())


@check(
    "export",
    "the link is a 403 without both scopes, and says which to ask for",
    why="The link is easy to guess, so a caller need never go through the tool to get it.",
    read="Big results travel by link",
    after=test_needs_token,
)
async def test_needs_scopes(homework, made):
    async with visit(homework, made, made.notes(1)) as visitor:
        link = await all_notes_link(visitor)
        for scope in (READ, EXPORT):
            visitor.sign_in(scope, WRITE)
            response = await visitor.web.get(link.uri)
            expect(
                response.status_code == 403,
                f"With {scope} and {WRITE}, the download got {response.status_code}; expected 403.",
            )
            visitor.expect_challenge(response, [READ, EXPORT])
