from mcp.types import ErrorData

from grader.checking import CANCEL, DECLINE, accept, check, expect
from tests.lesson10.watching import call_by_hand, watch

REFUSED = ErrorData(code=-1, message="The user said no.")


async def tagging(homework, made, calls, **script):
    notes = made.notes(1)
    async with watch(homework, notes, "metrics", **script) as (client, seen):
        for _ in range(calls):
            await client.attempt("tag_note", note_id=next(iter(notes)))
    return seen


def expect_samples(seen, wanted, described):
    found = seen.series("pkb.samples")
    total = sum(found.values())
    expect(total == wanted, f"{described}, but pkb.samples is {total}; expected {wanted}.")
    expect(set(found) <= {""}, f"pkb.samples should have no labels; it has {sorted(found)}.")


async def send_by_hand(client, made, answers):
    await call_by_hand(client, arguments={"note_id": made.id()}, inputResponses=answers)


@check(
    "count_answers",
    "pkb.samples counts each reply from the model once",
    why="This is the user's bill. The answers arrive by a different route in each era.",
    read="Counting what the client answers",
)
async def test_samples(homework, made):
    count, notes = made.random.randint(2, 3), made.notes(1)
    async with watch(homework, notes, "metrics") as (client, seen):
        await client.call("read_note", note_id=next(iter(notes)))
        for _ in range(count):
            await client.call("tag_note", note_id=next(iter(notes)))
    expect_samples(seen, count, f"The model replied {count} times")


@check(
    "count_answers",
    "pkb.forms counts each answer under accept, decline or cancel",
    why="A form that most people decline is asking the wrong thing, and only this will tell you.",
    read="Task 4: count_answers",
)
async def test_forms(homework, made):
    answers = [accept(tag=made.word()), DECLINE, CANCEL, made.random.choice([DECLINE, CANCEL])]
    actions = [answer.action for answer in answers]
    found = (await tagging(homework, made, len(answers), answers=answers)).series("pkb.forms")
    wanted = {f"outcome={action}": actions.count(action) for action in actions}
    expect(found == wanted, f"After {actions}, pkb.forms should be {wanted}; it is {found}.")


@check(
    "count_answers",
    "a question that the client refuses is not counted, but the sample before it is",
    why="What costs money is an answer, whether or not the call then gets to its end.",
    read="Counting what the client answers",
)
async def test_refused(homework, made):
    seen = await tagging(homework, made, 2, replies=[REFUSED], answers=[REFUSED])
    expect_samples(seen, 1, "One sample was refused and one was answered")
    found = seen.series("pkb.forms")
    expect(not found, f"The only form was refused by the client, yet pkb.forms is {found}.")


@check(
    "count_answers",
    "an action that is none of the three is counted as malformed",
    why="Each new label is a series that is kept for good. A caller must not get to choose them.",
    read="What must stay out",
    after=test_forms,
)
async def test_unknown_action(homework, made):
    action = made.word()
    async with watch(homework, {}, "metrics") as (client, seen):
        await send_by_hand(client, made, {"a": {"action": action}, "b": {"roots": []}})
    found, wanted = seen.series("pkb.forms"), {"outcome=malformed": 1}
    expect(
        found == wanted,
        f"One answer had the action {action!r}, and one had none. pkb.forms should be {wanted}; "
        f"it is {found}.",
    )
    expect_samples(seen, 0, "No answer came from a model")


@check(
    "count_answers",
    "answers of the wrong shape do not crash the middleware",
    why="Middleware runs before validation. Pass over what you cannot read; the SDK will judge it.",
    read="Counting what the client answers",
)
async def test_wrong_shape(homework, made):
    async with watch(homework, {}, "metrics") as (client, seen):
        for answers in ([made.word()], {"a": 7}, {"a": "model"}, {"a": {"action": []}}):
            await send_by_hand(client, made, answers)
    expect_samples(seen, 0, "No answer came from a model")
