from grader.checking import Notes, check, expect, fail


async def list_notes(homework, notes):
    async with homework.connect(notes) as client:
        return await client.attempt("list_notes")


def ids_in(reply):
    expect(reply.ok, f"list_notes should have succeeded, but the reply was {reply}.")
    ids = (reply.data or {}).get("result")
    expect(isinstance(ids, list), f"Expected a list of ids, but the reply was {reply}.")
    return ids


@check(
    "list_notes",
    "list_notes gives the id of each note",
    why="An id is how the model will name a note to your other tools.",
    read="Task 1: list_notes",
)
async def test_ids(homework, made):
    notes = made.notes(3)
    reply = await list_notes(homework, notes)
    if homework.failure and "list_notesOutput" in homework.failure.happened:
        homework.failure = None  # Pydantic's report of it is no way to greet a newcomer.
        fail(
            "What list_notes returned is not a list of strings.",
            why="A tool's answer is what it returns, and the SDK holds it to its annotation.",
        )
    ids = ids_in(reply)
    expect(sorted(ids) != sorted(notes.values()), "The list holds the notes' texts, not their ids.")
    expect(sorted(ids) == sorted(notes), f"The notes are {sorted(notes)}, but the list was {ids}.")


@check(
    "list_notes",
    "list_notes gives the ids in sorted order",
    why="The same notes should give the same answer, however they happen to be stored.",
    read="Task 1: list_notes",
)
async def test_sorted(homework, made):
    first, second, third = sorted(made.id() for _ in range(3))
    ids = ids_in(await list_notes(homework, Notes({second: "a", third: "b", first: "c"})))
    expect(
        ids == [first, second, third],
        f"The ids came in the order {ids}; expected {[first, second, third]}.",
    )


@check(
    "list_notes",
    "list_notes leaves no note out",
    why="To the model, a note that is not listed does not exist.",
    read="Task 1: list_notes",
)
async def test_all(homework, made):
    notes = Notes({**made.notes(30), made.id(): "", f"{made.word()}/{made.word()}": made.text()})
    missing = sorted(set(notes) - set(ids_in(await list_notes(homework, notes))))
    expect(not missing, f"Of {len(notes)} notes, the list lacks {missing}.")


@check(
    "list_notes",
    "list_notes gives an empty list when there are no notes",
    why="Having no notes is not a failure. An error would make the model try again.",
    read="Task 1: list_notes",
)
async def test_no_notes(homework, made):
    reply = await list_notes(homework, made.notes(0))
    expect(
        reply.ok and ids_in(reply) == [],
        f"With no notes, expected an empty list, but the reply was {reply}.",
    )
