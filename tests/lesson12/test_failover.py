from grader.checking import check, expect
from grader.checking.server import ScriptedServer
from tests.lesson12 import drivers
from tests.lesson12.choosing import request

DOWN = ["ModelError", "HTTP 529, overloaded"]
REFUSES = ["Refusal", "I will not help with that."]


async def routed(homework, made, *scripts):
    """Send a request for each script, which is what its candidates do, in their order.

    Gives each request's answer, its candidates' names, and the names of those that were called.
    """
    routes = {made.text(30): {made.id(): outcome for outcome in script} for script in scripts}
    called = {prompt: [] for prompt in routes}

    async def provider(name, prompt):
        called[prompt].append(name)
        return routes[prompt].get(name, DOWN)

    names = {prompt: list(route) for prompt, route in routes.items()}
    batches = [[request(prompt)] for prompt in routes]
    answers = await ScriptedServer().put(homework, drivers.routing, batches, names, provider)
    return list(zip(answers, names.values(), called.values(), strict=True))


def expect_reply(answer, text, name, situation):
    expect(answer.text == text, f"{situation}, so expected {text!r}, but the answer was {answer}.")
    expect(answer.result.model == name, f"{name!r} wrote the reply, not {answer.result.model!r}.")
    role, reason = answer.result.role, answer.result.stop_reason
    expect(role == "assistant", f"A model's reply has the role 'assistant', not {role!r}.")
    expect(reason == "endTurn", f"A good reply's stop reason is 'endTurn', not {reason!r}.")


def expect_empty(answer, situation):
    expect(
        answer.result,
        f"{situation}. Expected an empty reply, but the answer was {answer}.",
        why="In the stateless era an error ends the whole call, with all that it had gathered.",
    )
    expect(
        answer.text == "",
        f"{situation}, yet the reply has the text {answer.text!r}.",
        why="The server takes any text for the model's own, and would save it as a summary.",
    )
    reason = answer.result.stop_reason
    expect(reason == "error", f"{situation}, so the stop reason is 'error', not {reason!r}.")


@check(
    "failover",
    "each request is answered by its first candidate, and no other is called",
    why="Each call is paid for, and shows the user's text to one more provider.",
    read="Task 3: failover",
)
async def test_first(homework, made):
    scripts = [[made.text(30), made.text(30)] for _ in range(2)]
    outcomes = await routed(homework, made, *scripts)
    for script, (answer, names, called) in zip(scripts, outcomes, strict=True):
        expect_reply(answer, script[0], names[0], "The first candidate answers")
        expect(called == names[:1], f"Only {names[0]!r} was needed, but you called {called}.")


@check(
    "failover",
    "when a model fails the next one answers, and the reply names it",
    why="The server may tell the user who wrote the text, so the name must be the true one.",
    read="When a model fails",
)
async def test_next(homework, made):
    text = made.text(30)
    [(answer, names, called)] = await routed(homework, made, [DOWN, DOWN, text])
    expect_reply(answer, text, names[2], "Two candidates fail and the third answers")
    expect(called == names, f"Expected one call to each of {names} in turn, not {called}.")


@check(
    "failover",
    "a blank reply is a failure too",
    why="A model that thinks first can use up max_tokens, and succeed with nothing to show.",
    read="When a model fails",
    after=test_next,
)
async def test_blank(homework, made):
    text = made.text(30)
    [(answer, names, _), (blank, _, _)] = await routed(homework, made, ["", " \n", text], [" \n"])
    expect_reply(answer, text, names[2], "Two replies are blank and the third is not")
    expect(not blank.text, f"The only candidate's reply was blank, yet the server got {blank}.")


@check(
    "failover",
    "when no model answers, the reply is empty and its stop reason is 'error'",
    why="The server can then go on without this one sample, in either era.",
    read="When a model fails",
)
async def test_none(homework, made):
    [(failed, _, _), (nobody, _, _)] = await routed(homework, made, [DOWN, DOWN], [])
    expect_empty(failed, "Every candidate failed")
    expect_empty(nobody, "There was no candidate")


@check(
    "failover",
    "a request goes to three models at most, and to none after a refusal",
    why="Failover is for outages. It must not run through the catalogue, or shop around for a yes.",
    read="When a model fails",
    after=test_none,
)
async def test_bounds(homework, made):
    scripts = [DOWN] * 5, [""] * 5, [REFUSES, made.text(30)]
    outage, blanks, refusal = await routed(homework, made, *scripts)
    expect(len(outage[2]) == 3, f"With five models down, {len(outage[2])} were called; expected 3.")
    expect(
        len(blanks[2]) <= 3, f"Five models give blank replies, and {len(blanks[2])} were called."
    )
    expect(len(refusal[2]) == 1, "The first model refused, yet the request went to another.")
    expect_empty(refusal[0], "The model refused")
