from itertools import pairwise
from types import SimpleNamespace

from grader.checking import Notes, Reply, check, expect
from tests.lesson06 import drivers


def reports(frames):
    """The progress notifications so far. An opening report of 0 is allowed, and left out."""
    messages = (frame["message"] for frame in frames)
    sent = [m["params"] for m in messages if m.get("method") == "notifications/progress"]
    return sent[1:] if sent and sent[0]["progress"] == 0 else sent


async def reindex(homework, notes, while_indexing=None):
    """Call reindex, asking for progress. Each `index` call awaits `while_indexing` first."""
    indexed = []

    async def service(name, *arguments):
        if name == "index":
            if while_indexing:
                await while_indexing(len(indexed))
            indexed.append(arguments)
        return {}

    async def listen(progress, total, message):
        """A callback makes the client send a token. The frames keep the better record."""

    options = {"service": service}
    async with homework.connect(notes, driver=drivers.serve, options=options) as client:
        reply = Reply(await client.sdk.call_tool("reindex", progress_callback=listen))
    expect(reply.ok, f"reindex should have succeeded, but the reply was {reply}.")
    sent = reports(client.frames)
    return SimpleNamespace(
        reply=reply,
        indexed=indexed,
        progress=[round(report["progress"], 2) for report in sent],
        totals={report.get("total") for report in sent},
    )


def shown(numbers):
    return ", ".join(f"{number:g}" for number in numbers) or "nothing"


@check(
    "reindex",
    "reindex indexes each note once, and says how many",
    why="A note that is left out cannot be found, and one that is sent twice is paid for twice.",
    read="Task 3: reindex",
)
async def test_indexes(homework, made):
    for count in (made.random.randint(2, 4), 0):
        notes = made.notes(count)
        run = await reindex(homework, notes)
        expect(
            sorted(run.indexed) == sorted(notes.items()),
            f"`index` should get the id and text of each of {count} notes once. It was awaited "
            f"{len(run.indexed)} times, with the ids {[call[0] for call in run.indexed]}.",
        )
        expect(
            run.reply.text == f"indexed: {count}", f"Expected 'indexed: {count}', not {run.reply}."
        )


@check(
    "reindex",
    "a small job reports each note, with the total",
    why="The host draws its bar from the two numbers, and the first must rise every time.",
    read="Progress",
)
async def test_small_job(homework, made):
    run = await reindex(homework, Notes({made.id(): "" for _ in range(20)}))
    expect(
        run.progress == list(range(1, 21)),
        f"20 notes should report 1, 2, 3 and so on to 20. You reported {shown(run.progress)}.",
    )
    expect(run.totals == {20}, f"Each report's total should be 20; they held {run.totals}.")


@check(
    "reindex",
    "each report is sent when its note is done, and before the next is begun",
    why="A bar that runs ahead shows 100% while the user waits. One that lags looks like a hang.",
    read="Progress",
    after=test_small_job,
)
async def test_timing(homework, made):
    seen = []

    async def look(done):
        await homework.settle()  # The note is held until every report has arrived.
        seen.append((done, len(reports(homework.frames))))

    await reindex(homework, made.notes(3), look)
    expect(
        [done for done, _ in seen] == [0, 1, 2],
        "Several notes were being indexed at once; the limit is 1.",
        why="The service takes one at a time. A real folder would send it thousands.",
    )
    for done, reported in seen:
        expect(
            reported == done,
            f"While note {done + 1} was still being indexed, you had reported {reported} as done.",
        )


@check(
    "reindex",
    "a large job sends 10 to 20 reports, evenly spread, and ends on the total",
    why="Thousands of notifications cost more than the work, and nobody can see them.",
    read="Progress",
    after=test_small_job,
)
async def test_large_job(homework, made):
    for count in (21, 59):
        run = await reindex(homework, Notes({made.id(): "" for _ in range(count)}))
        sent, steps = shown(run.progress), [b - a for a, b in pairwise([0, *run.progress])]
        expect(len(run.indexed) == count, f"Only {len(run.indexed)} of {count} notes were indexed.")
        expect(10 <= len(steps) <= 20, f"{count} notes made {len(steps)} reports, not 10 to 20.")
        expect(
            min(steps) > 0,
            f"Progress must rise with every report, but it went {sent}.",
            why="The specification requires it, and a host may drop a report that breaks the rule.",
        )
        expect(
            run.progress[-1] == count and run.totals == {count},
            f"The last report should be {count} of {count}, but they went {sent}.",
            why="The bar would stop short of its end.",
        )
        expect(
            max(steps) <= count / 5,
            f"More than a fifth of {count} notes passed without a report: {sent}.",
            why="A host may take a long silence for a hang, and give up on the call.",
        )


@check(
    "reindex",
    "reindex keeps to the notes that it began with, whatever changes meanwhile",
    why="Other calls run at every await, and a mapping must not change while you loop over it.",
    read="Every await is a door",
)
async def test_changes(homework, made):
    notes = made.notes(3)
    before = sorted(notes.items())

    async def change(done):
        if done == 0:
            notes.clear()
            notes.update({made.id(): "" for _ in range(4)})

    run = await reindex(homework, notes, change)
    expect(
        sorted(run.indexed) == before and run.reply.text == "indexed: 3",
        f"3 notes were swapped for 4 others during the call. It indexed {len(run.indexed)}, "
        f"and the reply was {run.reply}.",
    )
    expect(run.totals <= {3}, f"The job had 3 notes, but the reports' totals were {run.totals}.")
