from grader.checking import Notes, check, expect
from grader.checking.offers import listed_tool
from tests.lesson02.contracts import argument, definition, expect_described


async def listed(client, **arguments):
    reply = await client.call("list_notes", **arguments)
    ids = (reply.data or {}).get("result")
    expect(
        isinstance(ids, list),
        f"Expected a list of ids as the structured result, but the reply was {reply}.",
        why="The SDK makes the structured result from the return annotation, here list[str].",
    )
    return ids


@check(
    "list_notes",
    "list_notes gives the first ids in sorted order, up to the limit",
    why="Every id takes up room in the model's context, so the caller says how many it wants.",
    read="Task 1: list_notes",
)
async def test_limit(homework, made):
    notes, limit = made.notes(7), made.random.randint(3, 5)
    async with homework.connect(notes) as client:
        tool = await listed_tool(client, "list_notes")
        for name in ("folder", "order", "limit"):
            argument(tool, name)
        required = tool.input_schema.get("required", [])
        expect(
            not required,
            f"No argument should be required, but the schema requires {required}.",
            why="A parameter with no default is one that the model has to fill in every time.",
        )
        ids = await listed(client, limit=limit)
    wanted = sorted(notes)[:limit]
    expect(ids == wanted, f"With limit={limit}, expected {wanted}, but the list was {ids}.")


@check(
    "list_notes",
    "list_notes and its three arguments have descriptions",
    why="A name leaves much open, and the model fills the gaps by guessing.",
    read="Rules belong in the schema",
)
async def test_described(homework, made):
    expect_described(await definition(homework, made, "list_notes"), "folder", "order", "limit")


@check(
    "list_notes",
    "the schema states each argument's type, range and default",
    why="The model reads the schema before it calls. It learns any other rule by breaking it.",
    read="Rules belong in the schema",
)
async def test_schema(homework, made):
    tool = await definition(homework, made, "list_notes")
    folder, order, limit = (argument(tool, name) for name in ("folder", "order", "limit"))
    expect(folder.get("type") == "string", f"'folder' should be a string; its schema is {folder}.")
    expect(
        set(order.get("enum", [])) == {"id", "longest"},
        f"'order' should offer exactly the choices 'id' and 'longest'; its schema is {order}.",
    )
    from_one = limit.get("minimum") == 1 or limit.get("exclusiveMinimum") == 0
    to_hundred = limit.get("maximum") == 100 or limit.get("exclusiveMaximum") == 101
    expect(
        limit.get("type") == "integer" and from_one and to_hundred,
        f"'limit' should allow the whole numbers from 1 to 100; its schema is {limit}.",
    )
    for name, schema, default in [("order", order, "id"), ("limit", limit, 20)]:
        expect(
            schema.get("default") == default,
            f"The default of {name!r} should be {default!r}; its schema is {schema}.",
        )


@check(
    "list_notes",
    "order='longest' puts the longest notes first, with ties by id",
    why="The limit cuts the list after it is in order, or the top of it is not the top.",
    read="Task 1: list_notes",
)
async def test_longest(homework, made):
    a, b, c, d = sorted(made.id() for _ in range(4))
    notes = Notes({c: made.text(30), a: made.text(10), d: made.text(50), b: made.text(30)})
    async with homework.connect(notes) as client:
        every = await listed(client, order="longest")
        top = await listed(client, order="longest", limit=2)
    lengths = [len(notes.get(note_id, "")) for note_id in every]
    expect(
        lengths == [50, 30, 30, 10],
        f"Expected the notes of 50, 30, 30 and 10 characters, but their lengths were {lengths}.",
        why="The model takes the first id for the longest note.",
    )
    expect(
        every == [d, b, c, a],
        f"{b!r} and {c!r} are equally long, so they should come in that order.",
        why="The same notes should give the same answer, however they happen to be stored.",
    )
    expect(top == [d, b], f"The two longest notes are {[d, b]}, but limit=2 gave {top}.")


@check(
    "list_notes",
    "folder keeps the notes in that folder, at any depth, and no others",
    why="A folder is a whole part of the path, from the start of the id.",
    read="Task 1: list_notes",
)
async def test_folder(homework, made):
    folder = made.word()
    inside = sorted([f"{folder}/{made.word()}", f"{folder}/{made.word()}/{made.word()}"])
    lookalike = f"{folder}shop/{made.word()}"
    notes = Notes(dict.fromkeys([lookalike, f"a/{folder}/x", folder, *inside], made.text(20)))
    async with homework.connect(notes) as client:
        ids = await listed(client, folder=folder)
        first = await listed(client, folder=folder, limit=1)
        everything = await listed(client, folder="")
    expect(
        lookalike not in ids,
        f"{lookalike!r} is not in the folder {folder!r}: it only begins with the same letters.",
    )
    expect(ids == inside, f"The folder {folder!r} holds {inside}, but the list was {ids}.")
    expect(
        first == inside[:1],
        f"With that folder and limit=1, expected {inside[:1]}, but the list was {first}.",
        why="The limit counts the notes that are given, not the notes that are looked at.",
    )
    expect(
        everything == sorted(notes),
        f"An empty folder means all {len(notes)} notes, but the list was {everything}.",
        why="Models often send an empty string for an argument that they do not need.",
    )
