"""What a server offers besides tool calls: its listings, resources, prompts and completions."""

from collections.abc import Awaitable
from typing import TypeVar

from mcp import MCPError
from mcp.types import Completion, PromptReference, ResourceTemplateReference, Tool

from grader.checking.check import Failure, expect, fail
from grader.checking.client import Reply, ScriptedClient

Result = TypeVar("Result")


async def listed_tool(client: ScriptedClient, name: str) -> Tool:
    """A tool as `tools/list` shows it. Fails the check if there is no such tool."""
    tools = {tool.name: tool for tool in (await client.sdk.list_tools()).tools}
    expect(
        name in tools,
        f"The server lists no tool named {name!r}. Its tools are {sorted(tools)}.",
        why="A function becomes a tool only when it is registered, and it takes its own name.",
    )
    return tools[name]


async def granted(request: Awaitable[Result], what: str, *, why: str | None = None) -> Result:
    """The result of a request that should succeed. `what` starts a sentence: "Reading x"."""
    try:
        return await request
    except MCPError as error:
        fail(f"{what} should have succeeded, but it met {Reply(error=error.error)}.", why=why)


async def refused(request: Awaitable[object], what: str, *, why: str | None = None) -> Reply:
    """The JSON-RPC error of a request that should fail."""
    try:
        await request
    except MCPError as error:
        return Reply(error=error.error)
    raise Failure(f"{what} should have been refused, yet it succeeded.", why)


async def completed(
    client: ScriptedClient,
    ref: PromptReference | ResourceTemplateReference,
    argument: str,
    typed: str,
    context: dict[str, str] | None = None,
) -> Completion:
    """What the server suggests for an argument, of which the user has `typed` the start."""
    request = client.sdk.complete(ref, {"name": argument, "value": typed}, context)
    return (await granted(request, f"Completing {argument} from {typed!r}")).completion
