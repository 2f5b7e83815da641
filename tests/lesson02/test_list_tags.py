from grader.checking import Notes, check, expect
from grader.checking.offers import listed_tool
from tests.lesson02.contracts import definition, expect_described, promised, structured


def notes_of(made, *texts):
    # Sorted ids, so that the texts are met in this order whether or not the answer sorts them.
    return Notes(dict(zip(sorted(made.id() for _ in texts), texts, strict=True)))


async def list_tags(client):
    """The (tag, count) pairs, and the number of untagged notes."""
    data = structured(await client.call("list_tags"), "tags", "untagged")
    rows = data["tags"]
    expect(
        isinstance(rows, list)
        and all(isinstance(row, dict) and {"tag", "count"} <= row.keys() for row in rows),
        f"'tags' should be a list of objects with 'tag' and 'count', but it was {rows}.",
    )
    return [(row["tag"], row["count"]) for row in rows], data["untagged"]


@check(
    "list_tags",
    "list_tags gives each tag with its count, as structured content",
    why="A program can use data as it is. Text it would have to pick apart.",
    read="Structured output",
)
async def test_counts(homework, made):
    common, rare, count = made.word(), made.word(), made.random.randint(2, 4)
    notes = notes_of(made, f"#{rare} #{common}", *[f"{made.word()} #{common}"] * count)
    async with homework.connect(notes) as client:
        await listed_tool(client, "list_tags")
        pairs, _ = await list_tags(client)
    wanted = [(common, count + 1), (rare, 1)]
    expect(sorted(pairs) == sorted(wanted), f"Expected the counts {wanted}, but they were {pairs}.")


@check(
    "list_tags",
    "the output schema promises every field, and explains count",
    why="A caller can rely only on what the schema promises. It comes from the return annotation.",
    read="Structured output",
)
async def test_schema(homework, made):
    tool = await definition(homework, made, "list_tags")
    tags = promised(tool, "tags", "array")
    promised(tool, "untagged", "integer")
    promised(tool, "tag", "string", within=tags)
    count = promised(tool, "count", "integer", within=tags)
    expect(
        count.get("description", "").strip(),
        "In the output schema, 'count' has no description.",
        why="Is it notes, or mentions? A reader cannot tell from the name.",
    )
    expect_described(tool)


@check(
    "list_tags",
    "a note counts once, however often it repeats a tag",
    why="The count tells the user how many notes they will find under the tag.",
    read="Task 2: list_tags",
)
async def test_repeats(homework, made):
    tag = made.word()
    async with homework.connect(notes_of(made, f"#{tag} #{tag}\n#{tag}", f"#{tag}")) as client:
        pairs, _ = await list_tags(client)
    expect(
        pairs == [(tag, 2)],
        f"#{tag} is written 4 times in 2 notes. Expected a count of 2, but the tags were {pairs}.",
    )


@check(
    "list_tags",
    "the highest count comes first, and ties are in the order of their tags",
    why="The same notes should give the same answer, however they happen to be stored.",
    read="Structured output",
)
async def test_order(homework, made):
    a, b, c, top = sorted(made.word() for _ in range(4))
    notes = notes_of(made, f"#{b}", f"#{c}", f"#{top}", f"#{a}", f"#{top}")
    async with homework.connect(notes) as client:
        pairs, _ = await list_tags(client)
    tags = [tag for tag, _ in pairs]
    expect(
        tags[:1] == [top],
        f"{top!r} has the highest count, but the order was {pairs}.",
        why="A reader who stops early should have seen the tags that matter most.",
    )
    expect(
        tags[1:] == [a, b, c],
        f"Tags with the same count should come as {[a, b, c]}, but they came as {tags[1:]}.",
    )


@check(
    "list_tags",
    "untagged is the number of notes with no tag",
    why="It is how the user learns how much of their collection the tags leave out.",
    read="Task 2: list_tags",
)
async def test_untagged(homework, made):
    bare = ["", f"# {made.word()}", *[made.text(20)] * made.random.randint(1, 3)]
    notes = notes_of(made, f"#{made.word()} #{made.word()}", *bare)
    async with homework.connect(notes) as client:
        _, untagged = await list_tags(client)
        expect(
            untagged == len(bare),
            f"{len(bare)} of {len(notes)} notes have no tag, but 'untagged' was {untagged}.",
        )
        notes.clear()
        nothing = await list_tags(client)
    expect(nothing == ([], 0), f"With no notes, expected no tags and 0; they were {nothing}.")
