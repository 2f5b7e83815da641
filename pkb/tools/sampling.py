"""Where a tool's model comes from: the client if it can sample, or else the owner's choice."""

from collections.abc import Awaitable, Callable

from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import (
    CreateMessageRequestParams,
    CreateMessageResult,
    SamplingMessage,
    TextContent,
)

from pkb import asking

Model = Callable[[CreateMessageRequestParams], Awaitable[CreateMessageResult]]

MAX_CHARACTERS = 200_000  # About 50,000 tokens of English. Longer text is refused, never cut.
NO_MODEL = (
    "Start the server as `pkb serve --strategy NAME` and it will call a model itself; "
    "`pkb serve --help` lists the names. No note was sent anywhere."
)


async def ask_model(
    ctx: Context, model: Model | None, prompt: str, *, system: str, max_tokens: int
) -> CreateMessageResult:
    """Get one reply, paid for once however many rounds the call takes."""
    request = CreateMessageRequestParams(
        messages=[SamplingMessage(role="user", content=TextContent(text=prompt))],
        system_prompt=system,
        max_tokens=max_tokens,
    )
    if model is None or asking.can_sample(ctx):
        asking.require_sampling(ctx, NO_MODEL)
        return await asking.create_message(ctx, request)

    async def call_it_ourselves() -> str:
        try:
            return (await model(request)).model_dump_json()
        except MCPError as error:
            raise ToolError(f"The server's model failed: {error.message}") from error

    return CreateMessageResult.model_validate_json(await asking.once(request, call_it_ourselves))
