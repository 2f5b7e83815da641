import re

from mcp.types import INVALID_PARAMS

from grader.checking import check, expect


@check(
    "summarize_all",
    "summarize_all maps each note's id to the model's summary of it",
    why="The caller needs to know which summary belongs to which note.",
    read="Loops that sample",
)
async def test_summaries(homework, made):
    notes = made.notes(made.random.randint(2, 4))
    async with homework.connect(notes) as client:
        reply = await client.call("summarize_all")
    expect(
        isinstance(reply.data, dict) and reply.data.keys() == notes.keys(),
        f"Expected an object with the keys {sorted(notes)}, but the reply was {reply}.",
    )
    for note_id, body in notes.items():
        summaries = [sample.reply for sample in client.samples if body in sample.prompt]
        expect(summaries, f"{note_id!r} has a summary, but the model was never shown its text.")
        expect(
            reply.data[note_id] in summaries,
            f"For {note_id!r} the model said {summaries[0]!r}; you gave {reply.data[note_id]!r}.",
        )


@check(
    "summarize_all",
    "summarize_all pays for one sample for each note",
    why="Every sample is the user's money, and their time if the host asks them to approve it.",
    read="Loops that sample",
)
async def test_one_sample_each(homework, made):
    async with homework.connect(made.notes(3)) as client:
        await client.call("summarize_all")
    expect(len(client.samples) == 3, f"3 notes cost {len(client.samples)} samples; expected 3.")


# --8<-- [start:example]
@check(
    "summarize_all",
    "summarize_all asks for one summary at a time",
    why="A client may rate-limit, and a burst is the cost that the cap is there to prevent.",
    read="Loops that sample",
)
async def test_one_at_a_time(homework, made):
    # The model holds each reply until the server has sent all that it is going to send.
    async with homework.connect(made.notes(3), while_asked=homework.settle) as client:
        await client.call("summarize_all")
    expect(client.peak == 1, f"{client.peak} sampling requests were open at once; the limit is 1.")
    # --8<-- [end:example]


@check(
    "summarize_all",
    "summarize_all takes any number of notes from none to five",
    why="The cap is the largest number allowed, not the first one refused.",
    read="Task 1: summarize_all",
)
async def test_within_the_cap(homework, made):
    async with homework.connect(made.notes(5)) as client:
        reply = await client.attempt("summarize_all")
    expect(reply.ok, f"Five notes are within the cap, but the reply was {reply}.")
    expect(len(reply.data) == 5, f"Five notes gave {len(reply.data)} summaries.")
    async with homework.connect(made.notes(0)) as client:
        reply = await client.attempt("summarize_all")
    expect(
        reply.ok and reply.data == {},
        f"With no notes the reply was {reply}; expected an empty object.",
        why="Having nothing to do is not an error.",
    )


@check(
    "summarize_all",
    "summarize_all refuses six notes or more with -32602, naming the count and the cap",
    why="The caller can mend the request only if the error says what was wrong with it.",
    read="Task 1: summarize_all",
)
async def test_over_the_cap(homework, made):
    for count in (6, made.random.randint(7, 9)):
        async with homework.connect(made.notes(count)) as client:
            reply = await client.attempt("summarize_all")
        expect(
            not reply.ok,
            f"{count} notes are over the cap, yet the call succeeded.",
            why="Without the cap, one call on a large folder runs up a large bill.",
        )
        expect(
            reply.code == INVALID_PARAMS,
            f"The refusal should be the JSON-RPC error -32602, but it was {reply}.",
            why="Only an MCPError reaches the client with a code.",
        )
        expect(
            {str(count), "5"} <= set(re.findall(r"\d+", reply.text)),
            f"The message {reply.text!r} should name the count, {count}, and the cap, 5.",
        )


@check(
    "summarize_all",
    "summarize_all refuses before it asks for any sample",
    why="A refusal that comes after the spending saves nothing.",
    read="Loops that sample",
    after=test_over_the_cap,
)
async def test_refuses_first(homework, made):
    async with homework.connect(made.notes(6)) as client:
        await client.attempt("summarize_all")
    expect(not client.samples, f"{len(client.samples)} samples were paid for before the refusal.")
