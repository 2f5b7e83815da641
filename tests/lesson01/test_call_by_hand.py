import json
import reprlib

from mcp.server.mcpserver import MCPServer
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter
from pydantic import ValidationError

from grader.checking import check, expect, fail
from pkb.host.wire import HANDSHAKE, STATELESS, as_json, in_memory, recorded
from tests.lesson01.drivers import lines_by_hand

PREFIX = "io.modelcontextprotocol/"
OPENINGS = {
    HANDSHAKE: [["initialize", "notifications/initialized"]],
    STATELESS: [[], ["server/discover"]],
}


async def written(homework, tool, arguments):
    lines = await homework.run(lines_by_hand, homework.era, tool, arguments)
    expect(
        isinstance(lines, list) and lines,
        f"Expected a list of one or more strings, but call_by_hand returned {str(lines)[:150]}.",
        why="The wire carries text, so each message has to be written out as a line.",
    )
    return lines


def parsed(lines):
    messages = []
    for number, line in enumerate(lines, start=1):
        try:
            messages.append(json.loads(line))
        except ValueError:
            fail(
                f"Line {number} is not JSON: {line[:100]!r}.",
                why="The server parses each line as one JSON object. Python's own way of "
                "writing a dict is not JSON.",
            )
        expect(isinstance(messages[-1], dict), f"Line {number} is JSON, but not an object.")
    return messages


async def any_call(homework, made):
    return parsed(await written(homework, made.word(), {made.word(): made.word()}))


def field(message, *path):
    """The value at a path of keys in a message, which must be there."""
    value = message
    for depth, key in enumerate(path, start=1):
        has = f" It has {sorted(value)} there." if isinstance(value, dict) else ""
        expect(
            isinstance(value, dict) and key in value,
            f"Your {message.get('method', 'last')} message has no {'.'.join(path[:depth])}.{has}",
        )
        value = value[key]
    return value


def expect_field(message, *path, equals=None, kind=None):
    value = field(message, *path)
    wanted = {dict: "an object", str: "a string"}.get(kind, repr(equals))
    expect(
        isinstance(value, kind) if kind else value == equals,
        f"In your {message.get('method')} message, {'.'.join(path)} should be {wanted}, but it "
        f"is {reprlib.repr(value)}.",
    )


@check(
    "call_by_hand",
    "the last line calls the tool, with its arguments",
    why="One method serves every tool. Its params say which tool, and with what.",
    read="What goes over the wire",
)
async def test_call(homework, made):
    tool, arguments = made.word(), {made.word(): made.word()}
    call = parsed(await written(homework, tool, arguments))[-1]
    expect_field(call, "method", equals="tools/call")
    expect_field(call, "params", "name", equals=tool)
    expect_field(call, "params", "arguments", equals=arguments)


@check(
    "call_by_hand",
    "each message is one line, ended by a newline",
    why="Over stdio the newline is all that tells the server where a message ends.",
    read="Stdout is the wire",
)
async def test_lines(homework, made):
    lines = await written(homework, made.word(), {"text": f"{made.word()}\n{made.word()}"})
    for number, line in enumerate(lines, start=1):
        expect("\n" not in line[:-1], f"Line {number} has newlines inside it: {line[:60]!r}.")
        expect(
            line.endswith("\n"),
            f"Line {number} does not end with a newline, so the server would wait for the rest.",
        )


@check(
    "call_by_hand",
    "the call has the opening that its era needs",
    why="One era serves nothing until a session is set up. The other has no sessions.",
    read="Two eras",
)
async def test_opening(homework, made):
    methods = [message.get("method") for message in await any_call(homework, made)]
    needs = "the two messages of the handshake" if homework.era == HANDSHAKE else "no handshake"
    expect(
        methods[:-1] in OPENINGS[homework.era],
        f"In {homework.era} the call needs {needs} before it, but your methods are {methods}.",
    )


@check(
    "call_by_hand",
    "each message is JSON-RPC 2.0, and only requests have ids, each its own",
    why="An id asks for a response, and is all that says which request the response is for.",
    read="What goes over the wire",
    after=test_opening,
)
async def test_ids(homework, made):
    ids = []
    for message in await any_call(homework, made):
        method = message["method"]
        expect(
            message.get("jsonrpc") == "2.0",
            f"Your {method} message lacks the key 'jsonrpc' with the string '2.0'.",
            why="Every message names its format, and a server rejects one that does not.",
        )
        if method.startswith("notifications/"):
            expect("id" not in message, f"{method} is a notification, yet it has an id.")
        else:
            expect(
                type(message.get("id")) in (int, str),
                f"{method} is a request, so it needs an id: a whole number or a string.",
            )
            ids.append(message["id"])
    expect(len(set(ids)) == len(ids), f"Two requests share an id: the ids are {ids}.")


@check(
    "call_by_hand",
    "the version and the capabilities are where the era wants them",
    why="The server learns them once from the handshake, or afresh from every request.",
    read="Two eras",
    after=test_ids,
)
async def test_facts(homework, made):
    messages = await any_call(homework, made)
    if homework.era == HANDSHAKE:
        hello = messages[0]
        expect_field(hello, "params", "protocolVersion", equals=HANDSHAKE)
        expect_field(hello, "params", "capabilities", kind=dict)
        expect_field(hello, "params", "clientInfo", "name", kind=str)
        expect_field(hello, "params", "clientInfo", "version", kind=str)
    else:
        for request in messages:
            expect_field(request, "params", "_meta", f"{PREFIX}protocolVersion", equals=STATELESS)
            expect_field(request, "params", "_meta", f"{PREFIX}clientCapabilities", kind=dict)


async def exchange(server, messages, frames):
    """Send each message, and wait for the response to each request. Gives the last result."""
    async with recorded(in_memory(server), frames) as (read, write):
        for message in messages:
            try:
                frame = jsonrpc_message_adapter.validate_python(message, by_name=False)
            except ValidationError:
                fail(f"The server could not read your {message['method']} message as JSON-RPC.")
            await write.send(SessionMessage(frame))
            if "id" in message:
                response = as_json(await read.receive())
                if "error" in response:
                    break
    expect(
        "error" not in response,
        f"The server answered your {message['method']} with the error {response.get('error')}.",
    )
    return response["result"]


@check(
    "call_by_hand",
    "a real server takes the lines, and runs the tool",
    why="These few lines are all that a client needs to say. The SDK only writes them for you.",
    read="Task 4: call_by_hand",
    after=test_facts,
)
async def test_real_server(homework, made):
    server, received = MCPServer("grader", log_level=None), []

    @server.tool()
    async def keep(text: str, pinned: bool) -> None:
        received.append({"text": text, "pinned": pinned})

    arguments = {"text": f'"{made.word()}"\nC:\\café', "pinned": True}
    messages = parsed(await written(homework, "keep", arguments))
    result = await exchange(server, messages, homework.frames)
    expect(received, f"The tool did not run. The server's result was {result}.")
    expect(received == [arguments], f"The tool should get {arguments}, but it got {received[0]}.")
