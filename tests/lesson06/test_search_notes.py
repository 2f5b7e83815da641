from grader.checking import Notes, check, expect
from tests.lesson06 import drivers


async def search(homework, notes, *queries):
    """The result of each query, which is a dict of search_notes's arguments."""
    async with homework.connect(Notes(notes), driver=drivers.serve) as client:
        return [(await client.call("search_notes", **query)).data for query in queries]


def ids(found):
    return [hit["id"] for hit in found["hits"]]


@check(
    "search_notes",
    "search_notes finds the notes that hold a word, and no others",
    why="Search is how a model finds a note among more than it could ever read.",
    read="Task 1: search_notes",
)
async def test_finds(homework, made):
    word, wanted = made.word(), sorted([made.id(), made.id()])
    notes = {note_id: f"{word} {made.text(40)}" for note_id in wanted} | dict(made.notes(2))
    some, none = await search(homework, notes, {"query": word}, {"query": made.word()})
    expect(sorted(ids(some)) == wanted, f"{word!r} is in {wanted}, but the hits were {ids(some)}.")
    expect(
        none == {"hits": [], "total": 0},
        f"A word that is in no note should give no hits and a total of 0, not {none}.",
    )


@check(
    "search_notes",
    "a note must hold every word, in any order and any letter case",
    why="Each word that the model adds should narrow the search. It cannot know how you typed it.",
    read="Search: the best few",
)
async def test_every_word(homework, made):
    first, second, both, one = made.word(), f"é{made.word()}", made.id(), made.id()
    notes = {both: f"{second.upper()}, {made.word()} and {first}s.", one: f"{first} {made.word()}"}
    query = f"{first.title()}  {second}"
    [found] = await search(homework, notes, {"query": query})
    expect(both in ids(found), f"The query {query!r} did not find the note {notes[both]!r}.")
    expect(one not in ids(found), f"The query {query!r} found {notes[one]!r}, with one word only.")


@check(
    "search_notes",
    "a query is plain text, and a blank one is a tool error",
    why="People search for C++ and (draft). Passed on as a pattern, those mean something else.",
    read="Search: the best few",
)
async def test_plain_text(homework, made):
    exact, alike, word = made.id(), made.id(), made.word()
    notes = Notes({exact: f"{word} v1.2 (draft)", alike: f"{word} v132 draft"})
    async with homework.connect(notes, driver=drivers.serve) as client:
        for query in ("v1.2", "(draft"):
            found = ids((await client.call("search_notes", query=query)).data)
            texts = [notes.get(note_id) for note_id in found]
            expect(found == [exact], f"{query!r} should find only {notes[exact]!r}, not {texts}.")
        reply = await client.attempt("search_notes", query="  ")
    expect(
        reply.is_tool_error,
        f"A blank query should be a tool error, but the reply was {reply}.",
        why="Every note holds all of no words. The model should hear that it asked for nothing.",
    )
    expect("query" in reply.text.lower(), f"{reply.text!r} does not mention the query.")


@check(
    "search_notes",
    "hits come in order of how often the words occur, then of id",
    why="The model reads from the top, and the same search should always give the same answer.",
    read="Search: the best few",
    after=test_every_word,
)
async def test_order(homework, made):
    first, second = made.word(), made.word()
    a, b, c, d = sorted(made.id() for _ in range(4))
    counts = {b: (1, 1), a: (1, 1), c: (3, 1), d: (2, 3)}
    notes = {note_id: f"{first} " * m + f"{second} " * n for note_id, (m, n) in counts.items()}
    [found] = await search(homework, notes, {"query": f"{first} {second}"})
    scores = [sum(counts[note_id]) for note_id in ids(found)]
    expect(scores == [5, 4, 2, 2], f"The hits' counts, in order, are {scores}, not [5, 4, 2, 2].")
    expect(ids(found)[2:] == [a, b], f"{a!r} and {b!r} tie, so {a!r} should come first.")


@check(
    "search_notes",
    "`limit` keeps the best hits, and `total` counts them all",
    why="The total is how the model learns that there is more, and that it should narrow down.",
    read="Search: the best few",
    after=test_order,
)
async def test_limit(homework, made):
    word = made.word()
    notes = {made.id(): f"{word} " * count for count in range(1, 13)}
    few, usual = await search(homework, notes, {"query": word, "limit": 3}, {"query": word})
    for found, limit in ((few, 3), (usual, 10)):
        count = len(found["hits"])
        expect(count == limit, f"With 12 matches and a limit of {limit} there were {count} hits.")
        expect(
            ids(found) == list(notes)[::-1][:limit],
            f"There are {limit} hits, but not the best {limit}.",
            why="Cut the list before it is sorted, and the best note may never be seen.",
        )
        expect(found["total"] == 12, f"12 notes match, but `total` is {found['total']}.")


@check(
    "search_notes",
    "a snippet is up to 100 characters of the note, around the query's first word",
    why="It lets the model choose which note to read, without paying for all of them.",
    read="Search: the best few",
    after=test_every_word,
)
async def test_snippet(homework, made):
    word, other, filler = made.word().title(), made.word(), made.text(300)
    notes = {
        "start": f"{word} {filler} {other}",
        "middle": f"{other} {filler} {word} {filler}",
        "end": f"{other} {filler} {word}",
    }
    [found] = await search(homework, notes, {"query": f"{word.lower()} {other}"})
    expect(len(found["hits"]) == 3, f"3 long notes match, but the hits were {ids(found)}.")
    for hit in found["hits"]:
        place, snippet = hit["id"], hit["snippet"]
        expect(len(snippet) <= 100, f"A snippet has {len(snippet)} characters; the limit is 100.")
        expect(
            snippet in notes[place],
            f"The snippet {snippet!r} is not an unchanged piece of the note.",
            why="The model may quote it in an edit, so keep its letter case, and add no dots.",
        )
        expect(
            word in snippet,
            f"{word!r} is at the {place} of a long note, and is not in its snippet {snippet!r}.",
        )
        expect(len(snippet) > len(word), f"The snippet {snippet!r} has nothing around the word.")
