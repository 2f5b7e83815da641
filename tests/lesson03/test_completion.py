from mcp.types import PromptReference, ResourceTemplateReference

from grader.checking import Notes, check, expect
from grader.checking.offers import completed

NOTE = ResourceTemplateReference(uri="note:///{+note_id}")


def notes_named(*ids):
    return Notes(dict.fromkeys(ids, ""))


async def suggested(homework, ids, *typed):
    """The values that are suggested for each typed text, among notes with these ids."""
    async with homework.connect(notes_named(*ids)) as client:
        return [(await completed(client, NOTE, "note_id", text)).values for text in typed]


@check(
    "completion",
    "the ids that begin with the typed text are suggested, and no stranger",
    why="Nobody remembers an id to the letter. Suggestions let the user pick one.",
    read="Completion",
)
async def test_prefix(homework, made):
    start = made.word()
    wanted = sorted([f"{start}-{made.word()}", f"{start}/{made.word()} 2"])
    [values] = await suggested(homework, [*wanted, made.id()], start)
    expect(sorted(values) == wanted, f"For {start!r}, expected {wanted}, but got {values}.")


@check(
    "completion",
    "ids that hold the text further in come after those that begin with it",
    why="A host shows only the first few suggestions, so the likeliest must be on top.",
    read="Task 3: completion",
)
async def test_ranking(homework, made):
    word = made.word()
    starts, inner = [f"{word}-a", f"{word}-b"], [f"a/a/{word}", f"a/{word}/z"]
    [values] = await suggested(homework, [inner[1], starts[1], inner[0], starts[0]], word)
    for note_id in inner:
        expect(
            note_id in values,
            f"{note_id!r} holds {word!r} in the middle, but was not suggested.",
            why="People remember a note's name sooner than its folder.",
        )
    expect(values == starts + inner, f"For {word!r}, expected {starts + inner}, but got {values}.")


@check(
    "completion",
    "case is ignored in matching, and kept in the suggestions",
    why="The user will not type the capitals, yet only the exact id can be read.",
    read="Task 3: completion",
    after=test_ranking,
)
async def test_case(homework, made):
    word = made.word()
    wanted = [word.capitalize(), f"{word}-2", f"A/{word.upper()}"]
    typed = [word, word.upper()]
    for text, values in zip(typed, await suggested(homework, wanted, *typed), strict=True):
        missing = [note_id for note_id in wanted if note_id not in values]
        expect(
            not missing,
            f"For {text!r}, the ids {missing} are missing, though their letters differ from it "
            f"only in case. The suggestions were {values}.",
        )
        expect(values == wanted, f"For {text!r}, expected the order {wanted}, but got {values}.")


@check(
    "completion",
    "with over 100 matches, the client gets the best 100 and is told of the rest",
    why="Unless it is told that there are more, a host shows the hundred as all that there are.",
    read="Completion",
    after=test_ranking,
)
async def test_many(homework, made):
    word, count = made.word(), made.random.randint(105, 130)
    ids = [*(f"a/{word}-{number:03}" for number in range(count - 1)), word]
    async with homework.connect(notes_named(*ids)) as client:
        for typed, best in [("", ids[:100]), (word, [word, *ids[:99]])]:
            got = await completed(client, NOTE, "note_id", typed)
            expect(
                got.values == best,
                f"{count} ids match {typed!r}. Expected the best 100, from {best[0]!r} to "
                f"{best[-1]!r}, but got {len(got.values)}, beginning {got.values[:2]}.",
                why="Every id holds the empty text. And a list is cut only after it is ranked.",
            )
            expect(
                got.total == count and got.has_more,
                f"{count} ids match, but the client is told total={got.total} and "
                f"hasMore={got.has_more}.",
            )


@check(
    "completion",
    "nothing is suggested for another template, another variable or a prompt",
    why="One handler gets every completion request, for all of a server's templates and prompts.",
    read="Completion",
)
async def test_other_questions(homework, made):
    questions = {
        "another template": (ResourceTemplateReference(uri="trash:///{+note_id}"), "note_id"),
        "another variable": (NOTE, made.word()),
        "a prompt": (PromptReference(name=made.word()), "note_id"),
    }
    notes = made.notes(1)
    async with homework.connect(notes) as client:
        for what, (ref, name) in questions.items():
            values = (await completed(client, ref, name, min(notes)[:3])).values
            expect(not values, f"Note ids were suggested for {what}: {values}.")
