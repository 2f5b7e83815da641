from mcp.types import INVALID_PARAMS

from grader.checking import Notes, check, expect

NOTICE = "\n\n(Note too short to summarize.)"


async def summarize(homework, made, *bodies):
    """Summarize a note with each body. Gives the replies, and the samples that they cost."""
    notes = Notes({made.id(): body for body in bodies})
    async with homework.connect(notes) as client:
        replies = [await client.call("summarize", note_id=note_id) for note_id in list(notes)]
    return replies, client.samples


def is_short(reply):
    return reply.text.endswith(NOTICE)


@check(
    "short_circuit",
    "summarize gives a short note back as it is, with a notice",
    why="A summary of one line would be as long as the line, and no more use.",
    read="Task 3: short_circuit",
)
async def test_short_note(homework, made):
    body = made.text(made.random.randint(20, 50))
    [reply], _ = await summarize(homework, made, body)
    expect(reply.text == body + NOTICE, f"Expected {body + NOTICE!r}, but the reply was {reply}.")


@check(
    "short_circuit",
    "a short note costs no sample, even an empty one",
    why="The point of the short circuit is the sample that is not paid for.",
    read="The cheapest sample",
)
async def test_no_sample(homework, made):
    [_, empty], samples = await summarize(homework, made, made.text(30), "")
    expect(empty.text == NOTICE, f"An empty note is a short note, but the reply was {empty}.")
    expect(not samples, "The reply was right, but the model was asked all the same.")


@check(
    "short_circuit",
    "a long note is still summarized, with one sample",
    why="The short circuit is for short notes only.",
    read="Task 3: short_circuit",
)
async def test_long_note(homework, made):
    body = made.text(700)
    [reply], samples = await summarize(homework, made, body)
    expect(len(samples) == 1, f"A note of 700 characters cost {len(samples)} samples; expected 1.")
    expect(body in samples[0].prompt, "The prompt does not hold the whole text of the note.")
    expect(reply.text == samples[0].reply, f"The model said {samples[0].reply!r}, not {reply}.")


@check(
    "short_circuit",
    "a note's length is its number of characters",
    why="A model is paid by the token, and characters track tokens far better than words do.",
    read="The cheapest sample",
    after=test_long_note,
)
async def test_characters(homework, made):
    one_word, many_words = made.word() * 30, " ".join(made.word() * 5)
    accented = made.word() + "é" * 50
    [long, short, wide], _ = await summarize(homework, made, one_word, many_words, accented)
    expect(not is_short(long), "One word of 180 characters was short. Are you counting words?")
    expect(is_short(short), "30 words in 59 characters were long. Are you counting words?")
    expect(is_short(wide), "56 characters in 106 bytes were long. Are you counting bytes?")


@check(
    "short_circuit",
    "79 characters are too short, and 80 are not",
    why="The rule is 'under 80'. Mistakes gather at a limit, so test both sides of it.",
    read="Task 3: short_circuit",
    after=test_characters,
)
async def test_boundary(homework, made):
    [under, at], _ = await summarize(homework, made, made.text(79), made.text(80))
    expect(is_short(under), "A note of 79 characters was sent to the model.")
    expect(not is_short(at), "A note of exactly 80 characters was called too short.")


@check(
    "short_circuit",
    "an unknown id is still the error -32602",
    why="A mistyped id must not pass for a real note. Check the id before the length.",
    read="The cheapest sample",
)
async def test_unknown_id(homework, made):
    note_id = made.id()
    async with homework.connect(made.notes(1)) as client:
        reply = await client.attempt("summarize", note_id=note_id)
    expect(not is_short(reply), f"There is no note {note_id!r}; it was treated as an empty note.")
    expect(reply.code == INVALID_PARAMS, f"Expected the error -32602, but the reply was {reply}.")
    expect(note_id in reply.text, f"The message {reply.text!r} should name the id {note_id!r}.")
