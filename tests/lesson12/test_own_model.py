from mcp.types import ErrorData

from grader.checking import accept, check, expect
from tests.lesson12 import drivers


class Owner:
    """One note, and the server's own model, which gives each outcome and then repeats the last."""

    def __init__(self, made, *outcomes):
        self.notes, self.outcomes, self.prompts = made.notes(1), outcomes or [made.text(30)], []
        [(self.note_id, self.body)] = self.notes.items()

    async def provider(self, prompt):
        self.prompts.append(prompt)
        return self.outcomes[min(len(self.prompts), len(self.outcomes)) - 1]

    def connect(self, homework, **script):
        options = {"provider": self.provider}
        return homework.connect(
            self.notes, driver=drivers.serve_with_model, options=options, **script
        )


@check(
    "own_model",
    "for a client that cannot sample, the server's own model writes each summary",
    why="Many hosts never had sampling, and the protocol is leaving it behind.",
    read="Without sampling",
)
async def test_own_model(homework, made):
    owner = Owner(made, made.text(30), made.text(30))
    async with owner.connect(homework, sampling=False) as client:
        first = await client.call("summarize", note_id=owner.note_id)
        expect(owner.prompts, f"The reply was {first}, but the server's model was never called.")
        expect(owner.body in owner.prompts[0], "The model's prompt does not hold the note.")
        expect(
            first.text == owner.outcomes[0], f"The model said {owner.outcomes[0]!r}, not {first}."
        )
        second = await client.call("summarize", note_id=owner.note_id)
    expect(
        second.text == owner.outcomes[1],
        f"A second call should get a new summary, but the reply was {second}.",
        why="A cache in the server grows for ever, and the next round may reach another worker.",
    )


@check(
    "own_model",
    "a summary is paid for once, however many rounds the call takes",
    why="A resumable tool runs again from the top in each round, and only questions are replayed.",
    read="Without sampling",
)
async def test_once(homework, made):
    owner = Owner(made)
    async with owner.connect(homework, sampling=False, answers=[accept(pin=True)]) as client:
        await client.call("pin_summary", note_id=owner.note_id)
    paid = len(owner.prompts)
    expect(paid == 1, f"One call to pin_summary called the server's model {paid} times.")


@check(
    "own_model",
    "a client that can sample is asked, and the server's model is not",
    why="With sampling the user sees the request, and their host picks the model.",
    read="Without sampling",
)
async def test_client_first(homework, made):
    owner, summary = Owner(made), made.text(30)
    async with owner.connect(homework, replies=[summary]) as client:
        reply = await client.call("summarize", note_id=owner.note_id)
    expect(not owner.prompts, "The client can sample, yet the note went to the server's model.")
    expect(reply.text == summary, f"The client's model said {summary!r}, not {reply}.")
    expect(owner.body in client.samples[0].prompt, "The sample's prompt does not hold the note.")
    async with homework.connect(owner.notes) as client:
        reply = await client.attempt("summarize", note_id=owner.note_id)
    expect(reply.ok, f"A client that can sample needs no model of the server's, yet got {reply}.")


@check(
    "own_model",
    "a sample that the user refuses is not sent to the server's model instead",
    why="The user said that this note is not to go to a model. That is no outage.",
    read="Without sampling",
    after=test_client_first,
)
async def test_refusal(homework, made):
    owner, no = Owner(made), ErrorData(code=-1, message="The user said no.")
    async with owner.connect(homework, replies=[no]) as client:
        reply = await client.attempt("summarize", note_id=owner.note_id)
    expect(not owner.prompts, "The user refused the sample, and the note was sent out anyway.")
    expect(not reply.ok, f"The user refused the sample, yet the reply was {reply}.")


@check(
    "own_model",
    "with no model on either side, a tool error says how to configure one",
    why="The user can mend this in a minute, if the message tells them how.",
    read="Task 4: own_model",
)
async def test_unconfigured(homework, made):
    notes = made.notes(1)
    async with homework.connect(notes, sampling=False) as client:
        reply = await client.attempt("summarize", note_id=next(iter(notes)))
    expect(reply.is_tool_error, f"Expected a tool error, but the reply was {reply}.")
    expect("--strategy" in reply.text, f"The message {reply.text!r} does not name --strategy.")


@check(
    "own_model",
    "a failure of the server's model is a tool error with its cause, and so is a blank reply",
    why="The SDK hides the text of any other exception, and a blank is no summary.",
    read="Task 4: own_model",
)
async def test_failure(homework, made):
    cause = made.text(30)
    owner = Owner(made, ["ModelError", cause], " \n")
    async with owner.connect(homework, sampling=False) as client:
        failed = await client.attempt("summarize", note_id=owner.note_id)
        blank = await client.attempt("summarize", note_id=owner.note_id)
    expect(failed.is_tool_error, f"The model failed. Expected a tool error, not {failed}.")
    expect(cause in failed.text, f"The cause, {cause!r}, is missing from {failed}.")
    expect(blank.is_tool_error, f"The model's reply was blank. Expected a tool error, not {blank}.")
