from mcp.types import ImageContent

from grader.checking import check, expect

TOOL = "compose_resource_brief"


def resource(made, **changes):
    return {
        "uri": f"wiki://{made.word()}/{made.word()}",
        "content": made.text(),
        "mime_type": f"text/x-{made.word()}",
        "name": made.word(),
        **changes,
    }


async def the_sample(homework, notes, arguments):
    async with homework.connect(notes) as client:
        reply = await client.call(TOOL, **arguments)
    expect(len(client.samples) == 1, f"One brief cost {len(client.samples)} samples; expected 1.")
    return client.samples[0], reply


@check(
    TOOL,
    "the result holds the brief, what it is about, and which model wrote it",
    why="A brief is a model's claim. The caller needs to know whose, and about what.",
    read="Task 1: compose_resource_brief",
)
async def test_result(homework, made):
    given = resource(made)
    sample, reply = await the_sample(homework, made.notes(0), given)
    wanted = {
        "resourceUri": given["uri"],
        "resourceName": given["name"],
        "mimeType": given["mime_type"],
        "sampling": {"model": "scripted", "role": "assistant", "text": sample.reply},
    }
    expect(isinstance(reply.data, dict), f"Expected an object, but the reply was {reply}.")
    for key, value in wanted.items():
        expect(key in reply.data, f"The result has no {key!r}; its keys are {list(reply.data)}.")
        expect(reply.data[key] == value, f"{key!r} should be {value!r}, not {reply.data[key]!r}.")


@check(
    TOOL,
    "the model is shown all four arguments, and none of this server's notes",
    why="The model has not seen what the client read. What you leave out, it will make up.",
    read="Who joins the pieces",
)
async def test_grounded(homework, made):
    notes = made.notes(1)
    [(note_id, own)] = notes.items()
    given = resource(made, uri=f"note:///{note_id}", content=made.text(3000))
    sample, _ = await the_sample(homework, notes, given)
    expect(
        own not in sample.prompt,
        "The prompt holds this server's own note, looked up from the URI.",
        why="The URI is only a label. It may be another server's, and the client chose the text.",
    )
    for name, value in given.items():
        expect(value in sample.prompt, f"The prompt does not hold the whole of `{name}`.")


@check(
    TOOL,
    "the system prompt holds your instructions, and nothing from the resource",
    why="A model gives the system prompt most weight, so it must hold only words that are yours.",
    read="A note is untrusted input",
)
async def test_system_prompt(homework, made):
    given = resource(made)
    sample, _ = await the_sample(homework, made.notes(0), given)
    system = sample.request.system_prompt or ""
    expect(system.strip(), "The sampling request has no system prompt.")
    for name, value in given.items():
        expect(value not in system, f"The system prompt holds `{name}`, which a stranger wrote.")


@check(
    TOOL,
    "a brief reads 20,000 characters at most, and writes 200 tokens at most",
    why="The caller chooses the content and the user pays for it, so you must set the bound.",
    read="Task 1: compose_resource_brief",
)
async def test_bounds(homework, made):
    most = made.text(200) * 100
    async with homework.connect(made.notes(0)) as client:
        over = await client.attempt(TOOL, **resource(made, content=most + "."))
        expect(not client.samples, "20,001 characters are over the limit, yet a sample was paid.")
        within = await client.attempt(TOOL, **resource(made, content=most))
    expect(over.is_tool_error, f"Too much content should be a tool error, but it was {over}.")
    expect("20000" in over.text.replace(",", ""), f"{over.text!r} should give the limit.")
    expect(within.ok, f"20,000 characters are within the limit, but the reply was {within}.")
    tokens = client.samples[0].request.max_tokens
    expect(tokens <= 200, f"The request allows the model {tokens} tokens; the limit is 200.")


@check(
    TOOL,
    "blank content is a tool error, and costs no sample",
    why="Given only a name, a model writes a confident brief of something it has never seen.",
    read="Task 1: compose_resource_brief",
)
async def test_blank(homework, made):
    async with homework.connect(made.notes(0)) as client:
        reply = await client.attempt(TOOL, **resource(made, content=" \n"))
    expect(not client.samples, "The content was only white space, yet the model was asked.")
    expect(reply.is_tool_error, f"Blank content should be a tool error, but it was {reply}.")
    expect("content" in reply.text.lower(), f"{reply.text!r} does not mention the content.")


@check(
    TOOL,
    "a reply that is an image, or empty, is a tool error",
    why="The client picks the model, and nothing promises that its reply has any text.",
    read="Who joins the pieces",
)
async def test_no_text(homework, made):
    replies = {"an image": ImageContent(data="AAAA", mime_type="image/png"), "no text": ""}
    async with homework.connect(made.notes(0), replies=replies.values()) as client:
        for kind in replies:
            reply = await client.attempt(TOOL, **resource(made))
            expect(reply.is_tool_error, f"The model sent {kind}, yet the reply was {reply}.")
