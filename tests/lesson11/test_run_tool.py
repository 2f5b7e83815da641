from mcp.types import (
    CallToolResult,
    ErrorData,
    ImageContent,
    TextContent,
    Tool,
    ToolAnnotations,
)

from grader.checking import check, expect
from grader.checking.server import ScriptedServer
from tests.lesson11 import drivers


def tool(name, **hints):
    annotations = ToolAnnotations(**hints) if hints else None
    return Tool(name=name, input_schema={"type": "object"}, annotations=annotations)


def saying(text, is_error=False):
    return CallToolResult(content=[TextContent(text=text)], is_error=is_error)


async def run(homework, server, *calls, consent=True):
    """Gives the text that each call returned, and the questions that the user was asked."""
    questions = []

    async def confirm(text):
        questions.append(text)
        return consent

    return await server.run(homework, drivers.run_tools, calls, confirm), questions


@check(
    "run_tool",
    "run_tool calls the tool once, and returns its text",
    why="This text is all that the model will know of the result.",
    read="Task 2: run_tool",
)
async def test_calls(homework, made):
    name, arguments, first, last = made.word(), {"query": made.word()}, made.text(20), made.text(20)
    picture = ImageContent(data="AAAA", mime_type="image/png")
    result = CallToolResult(content=[TextContent(text=first), picture, TextContent(text=last)])
    server = ScriptedServer([tool(name, read_only_hint=True)], {name: result})
    [text], _ = await run(homework, server, (name, arguments))
    wanted = f"{first}\n{last}"
    expect(
        server.calls == [(name, arguments)],
        f"Expected one call to {name!r} with {arguments}, but the server got {server.calls}.",
    )
    expect(text == wanted, f"For two texts around an image, expected {wanted!r}, not {text!r}.")


@check(
    "run_tool",
    "run_tool asks unless the tool is declared harmless",
    why="A tool that says nothing may destroy. But needless questions teach people to say yes.",
    read="Before a tool runs",
)
async def test_when_to_ask(homework, made):
    kinds = {
        "is marked destructive": ({"destructive_hint": True}, 1),
        "has no annotations": ({}, 1),
        "has annotations, but neither hint": ({"title": "Tidy up"}, 1),
        "is marked only as not read-only": ({"read_only_hint": False}, 1),
        "is marked read-only": ({"read_only_hint": True}, 0),
        "is marked as not destructive": ({"destructive_hint": False}, 0),
        "is marked as neither read-only nor destructive": (
            {"read_only_hint": False, "destructive_hint": False},
            0,
        ),
        "is marked read-only, and also destructive": (
            {"read_only_hint": True, "destructive_hint": True},
            0,
        ),
    }
    names = {kind: made.word() for kind in kinds}
    server = ScriptedServer([tool(names[kind], **hints) for kind, (hints, _) in kinds.items()])
    _, questions = await run(homework, server, *((name, {}) for name in names.values()))
    expect(
        all(any(name in question for name in names.values()) for question in questions),
        f"Each question should name its tool. They were {questions}.",
    )
    for kind, (_, wanted) in kinds.items():
        asked = sum(names[kind] in question for question in questions)
        expect(asked == wanted, f"A tool that {kind} drew {asked} questions; expected {wanted}.")
        expect((names[kind], {}) in server.calls, f"A tool that {kind} was allowed, but not run.")


@check(
    "run_tool",
    "the user sees the arguments, and a no stops the call",
    why="Consent to 'delete a note' means nothing until you know which, or once it is gone.",
    read="Before a tool runs",
)
async def test_refusal(homework, made):
    name, note_id = made.word(), made.id()
    server = ScriptedServer([tool(name, destructive_hint=True)])
    [text], questions = await run(homework, server, (name, {"note_id": note_id}), consent=False)
    expect(questions, "A destructive tool was not put to the user. Is `confirm` awaited?")
    expect(not server.calls, "The user said no, but the server got the call all the same.")
    expect(note_id in questions[0], f"The question {questions[0]!r} does not show {note_id!r}.")
    expect(text == "refused by user", f"After a no, expected 'refused by user', not {text!r}.")


@check(
    "run_tool",
    "both kinds of error come back as text that says so",
    why="A model that can read the error can mend its call. An exception would end the chat.",
    read="Before a tool runs",
)
async def test_errors(homework, made):
    failing, rejecting, reason, message = made.word(), made.word(), made.text(30), made.text(30)
    server = ScriptedServer(
        [tool(failing, read_only_hint=True), tool(rejecting, read_only_hint=True)],
        {failing: saying(reason, True), rejecting: ErrorData(code=-32602, message=message)},
    )
    texts, _ = await run(homework, server, (failing, {}), (rejecting, {}))
    errors = {"a tool error": reason, "a JSON-RPC error": message}
    for text, (kind, words) in zip(texts, errors.items(), strict=True):
        expect(text == f"error: {words}", f"For {kind}, expected 'error: {words}', not {text!r}.")


@check(
    "run_tool",
    "run_tool finds a tool on any page of the list, and calls none that is not listed",
    why="A server may list its tools in pages, and a model may make a name up.",
    read="Before a tool runs",
)
async def test_pages(homework, made):
    names, invented = [made.word() for _ in range(3)], made.word()
    tools = [tool(name, read_only_hint=True) for name in names]
    server = ScriptedServer(tools, {name: saying(name.upper()) for name in names}, page_size=1)
    (*texts, last), questions = await run(homework, server, *((n, {}) for n in (*names, invented)))
    for page, (name, text) in enumerate(zip(names, texts, strict=True), start=1):
        expect(text == name.upper(), f"{name!r} is on page {page} of the list, yet got {text!r}.")
    expect((invented, {}) not in server.calls, f"{invented!r} is not listed, yet it was called.")
    expect(not questions, f"No listed tool can destroy, yet the user was asked {questions}.")
    expect(
        last.startswith("error: ") and invented in last,
        f"For the unknown tool {invented!r}, expected 'error: ' and its name, not {last!r}.",
    )
