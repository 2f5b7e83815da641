from grader.checking import Notes, check, expect
from tests.lesson06 import drivers


def many(made, count):
    return Notes({made.id(): "" for _ in range(count)})


async def page(client, cursor=None):
    arguments = {} if cursor is None else {"cursor": cursor}
    data = (await client.call("list_notes", **arguments)).data
    return data["ids"], data["next_cursor"]


async def walk(client):
    pages, cursor = [], None
    while not pages or cursor is not None:
        expect(len(pages) < 5, "Page 5 has a next_cursor, though 3 pages would hold every note.")
        ids, cursor = await page(client, cursor)
        pages.append(ids)
    return pages


@check(
    "list_notes",
    "following the cursors gives every id once, in order, 20 to a page",
    why="A note that is on no page does not exist, as far as the model can tell.",
    read="Task 2: list_notes",
)
async def test_pages(homework, made):
    notes = many(made, 41)
    async with homework.connect(notes, driver=drivers.serve) as client:
        pages = await walk(client)
    sizes, ids = [len(each) for each in pages], [note_id for each in pages for note_id in each]
    expect(sizes == [20, 20, 1], f"41 notes should make pages of [20, 20, 1], not {sizes}.")
    expect(set(ids) == set(notes), f"These are on no page: {sorted(set(notes) - set(ids))}.")
    expect(ids == sorted(notes), "Every id is there, but they are not in sorted order.")


@check(
    "list_notes",
    "the last page has no cursor, even if it is full or empty",
    why="A cursor promises more. The model spends a whole turn on finding out that there is none.",
    read="Task 2: list_notes",
)
async def test_last_page(homework, made):
    for count, wanted in ((40, [20, 20]), (0, [0])):
        async with homework.connect(many(made, count), driver=drivers.serve) as client:
            sizes = [len(each) for each in await walk(client)]
        expect(sizes == wanted, f"{count} notes should make pages of {wanted}, not {sizes}.")


@check(
    "list_notes",
    "notes that come and go between pages make no other note skip or repeat",
    why="A cursor that counts notes points elsewhere once an earlier one has come or gone.",
    read="Pages and cursors",
)
async def test_changes(homework, made):
    notes = many(made, 25)
    ids = sorted(notes)
    async with homework.connect(notes, driver=drivers.serve) as client:
        _, cursor = await page(client)

        async def expect_the_rest(change):
            rest, _ = await page(client, cursor)
            skipped, repeated = sorted({*ids[20:]} - {*rest}), sorted({*ids[:20]} & {*rest})
            expect(not skipped, f"{change}, and then page 2 skipped {skipped}.")
            expect(not repeated, f"{change}, and then page 2 repeated {repeated}.")

        del notes[ids[3]]
        await expect_the_rest("A note on page 1 was deleted")
        notes.update({f"a-{made.word()}": "" for _ in range(2)})
        await expect_the_rest("Two notes were added to page 1")


@check(
    "list_notes",
    "a cursor still works when the notes on either side of it have been deleted",
    why="A cursor marks a place in the order. The note that was there need not exist any more.",
    read="Pages and cursors",
    after=test_changes,
)
async def test_deleted_neighbours(homework, made):
    notes = many(made, 25)
    ids = sorted(notes)
    async with homework.connect(notes, driver=drivers.serve) as client:
        _, cursor = await page(client)
        del notes[ids[19]], notes[ids[20]]
        reply = await client.attempt("list_notes", cursor=cursor)
    expect(
        reply.ok and reply.data["ids"] == ids[21:],
        f"The last note of page 1 and the first of page 2 were deleted. Page 2 should be "
        f"{ids[21:]}, but it was {reply.data['ids'] if reply.ok else reply}.",
    )


@check(
    "list_notes",
    "a cursor works on another copy of the server",
    why="The next request may reach another worker, or come after a restart.",
    read="Pages and cursors",
)
async def test_stateless(homework, made):
    notes = many(made, 22)
    async with homework.connect(notes, driver=drivers.serve) as client:
        _, cursor = await page(client)
    async with homework.connect(notes, driver=drivers.serve) as client:
        reply = await client.attempt("list_notes", cursor=cursor)
    expect(
        reply.ok and reply.data["ids"] == sorted(notes)[20:],
        f"A second server with the same notes answered the first one's cursor with {reply}.",
    )


@check(
    "list_notes",
    "a made-up cursor is a tool error that says `cursor`",
    why="Models do invent cursors. Given page 1 again, they may go round for ever.",
    read="Pages and cursors",
)
async def test_bad_cursor(homework, made):
    notes = many(made, 22)
    async with homework.connect(notes, driver=drivers.serve) as client:
        for cursor in ("page 2", sorted(notes)[19]):
            reply = await client.attempt("list_notes", cursor=cursor)
            expect(
                reply.is_tool_error,
                f"The made-up cursor {cursor!r} should be a tool error, but it "
                + ("got a page." if reply.ok else f"got {reply}."),
            )
            expect("cursor" in reply.text.lower(), f"{reply.text!r} does not mention the cursor.")
