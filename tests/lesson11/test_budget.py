from mcp.types import (
    CreateMessageRequest,
    CreateMessageRequestParams,
    SamplingMessage,
    TextContent,
)

from grader.checking import check, expect
from grader.checking.server import ScriptedServer
from tests.lesson11 import drivers


class Session:
    """A server that wants samples, a person who says yes, and a model that answers."""

    def __init__(self, homework, made, consents=(), failures=()):
        self.homework, self.made, self.label = homework, made, made.word()
        self.consents, self.failures = iter(consents), iter(failures)
        self.requests, self.questions, self.paid, self.replies = [], [], [], []
        self.slow, self.open, self.peak = False, 0, 0

    def request(self, max_tokens):
        messages = [
            SamplingMessage(role=role, content=TextContent(text=self.made.text(30)))
            for role in ("user", "assistant", "user")
        ]
        params = CreateMessageRequestParams(
            messages=messages, system_prompt=self.made.text(30), max_tokens=max_tokens
        )
        self.requests.append(params)
        return CreateMessageRequest(params=params)

    async def pause(self):
        """Give the other requests of a burst the time to get as far as they can."""
        for _ in range(3 if self.slow else 0):
            await self.homework.settle()

    async def confirm(self, text):
        self.questions.append(text)
        self.open += 1
        self.peak = max(self.peak, self.open)
        await self.pause()
        self.open -= 1
        return next(self.consents, True)

    async def model(self, request):
        self.paid.append(CreateMessageRequestParams.model_validate(request))
        await self.pause()
        if failure := next(self.failures, None):
            return {"error": failure}
        self.replies.append(self.made.text(30))
        return {"text": self.replies[-1]}

    async def asks(self, *sizes, calls=9, tokens=9000, at_once=False):
        """Ask for a sample with each of the `sizes` as its max_tokens."""
        requests, self.slow = [self.request(size) for size in sizes], at_once
        batches = [requests] if at_once else [[request] for request in requests]
        script = self.label, self.confirm, self.model, calls, tokens
        return await ScriptedServer().put(self.homework, drivers.sampling, batches, *script)


@check(
    "budget",
    "the user reads the whole request, and then the model answers it",
    why="A server can put anything in any message, or in the system prompt.",
    read="Before a model runs",
)
async def test_consent(homework, made):
    session = Session(homework, made)
    [answer] = await session.asks(100)
    [request] = session.requests
    expect(answer.result, f"The user would say yes, yet the answer was {answer}.")
    expect(len(session.questions) == 1, f"The user was asked {len(session.questions)} times.")
    shown = session.questions[0]
    expect(session.label in shown, f"The question {shown!r} does not name the server.")
    for text in (*(message.content.text for message in request.messages), request.system_prompt):
        expect(text in shown, f"The model would read {text!r}, which the user was not shown.")
    expect(len(session.paid) == 1, f"One request cost {len(session.paid)} calls to the model.")
    expect(
        all(getattr(session.paid[0], f) == getattr(request, f) for f in request.model_fields_set),
        "The request that the model got is not the one that the server sent.",
    )
    expect(answer.text == session.replies[0], f"The model's reply became {answer}.")


@check(
    "budget",
    "a no is the error -1, and costs nothing",
    why="Nothing was sent, so nothing was spent, and the user may want the next one.",
    read="Before a model runs",
)
async def test_refusal(homework, made):
    session = Session(homework, made, consents=[False])
    refused, allowed = await session.asks(100, 100, calls=1, tokens=100)
    expect(refused.code == -1, f"The user said no. Expected the error -1, not {refused}.")
    expect(allowed.result, f"The refused request was charged for: the next one got {allowed}.")
    expect(len(session.paid) == 1, "The user said no, yet the model was called.")


@check(
    "budget",
    "a request that does not fit the budget is the error -32008, with no question",
    why="The budget is the bound that still holds when a tired user says yes to everything.",
    read="Before a model runs",
)
async def test_limits(homework, made):
    size = made.random.randint(20, 60)
    session = Session(homework, made)
    answers = await session.asks(size, 101 - size, 99 - size, 1, 1, tokens=100)
    left = 100
    for request, answer in zip(session.requests, answers, strict=True):
        state = f"With {left} tokens left, a request for {request.max_tokens}"
        if request.max_tokens <= left:
            expect(answer.result, f"{state} fits, yet it got {answer}.")
            left -= request.max_tokens
        else:
            expect(answer.code == -32008, f"{state} should get -32008, not {answer}.")
    expect(len(session.questions) == 3, "The user was asked about a request that could not fit.")
    expect(len(session.paid) == 3, "The model was called for a request that could not fit.")
    *within, over = await Session(homework, made).asks(10, 10, 10, calls=2)
    expect(all(answer.result for answer in within), "A budget of 2 calls did not allow 2.")
    expect(over.code == -32008, f"The third call on a budget of 2 got {over}, not -32008.")


@check(
    "budget",
    "a request for fewer than one token is refused too",
    why="The server chooses the number. Subtracting a negative one would fill its budget up.",
    read="Task 4: budget",
)
async def test_negative(homework, made):
    sizes = -made.random.randint(1000, 9000), 0
    for size, answer in zip(sizes, await Session(homework, made).asks(*sizes), strict=True):
        expect(answer.code == -32008, f"max_tokens={size} should get -32008, not {answer}.")


@check(
    "budget",
    "a model that fails is the error -32009 with the cause, and the call still counts",
    why="A provider may bill a call that failed, and free failures would allow endless retries.",
    read="Saying no",
)
async def test_failure(homework, made):
    cause = made.text(30)
    failed, after = await Session(homework, made, failures=[cause]).asks(10, 10, calls=1)
    expect(failed.code == -32009, f"The model failed. Expected the error -32009, not {failed}.")
    expect(cause in failed.error.message, f"The cause, {cause!r}, is missing from {failed}.")
    expect(after.code == -32008, f"The only call was spent on a failure, yet next came {after}.")
    _, after = await Session(homework, made, failures=[cause]).asks(10, 10, tokens=10)
    expect(after.code == -32008, f"The last tokens were spent on a failure, yet next came {after}.")


@check(
    "budget",
    "requests that come at once are put to the user one by one, and cannot overspend",
    why="At any `await` another request may run, and read a budget that is not yet charged.",
    read="Requests that come at once",
    after=test_limits,
)
async def test_burst(homework, made):
    session = Session(homework, made)
    await session.asks(10, 10, 10, calls=2, at_once=True)
    paid, asked = len(session.paid), len(session.questions)
    expect(paid == 2, f"3 requests came at once, and a budget of 2 calls paid for {paid}.")
    expect(session.peak == 1, f"{session.peak} questions were on the screen at once; expected 1.")
    expect(asked == 2, f"The user was asked {asked} times, though only 2 requests could fit.")
