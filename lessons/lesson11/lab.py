"""Lesson 11's lab: a small host, with a strategy for its model and a person who may say no."""

from collections.abc import Awaitable, Callable

import anyio
from mcp import Client, MCPError
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CreateMessageRequestParams, CreateMessageResult, ErrorData, TextContent

from pkb.asking import resumable, sample


# --8<-- [start:server]
def build() -> MCPServer:
    mcp = MCPServer("titler")

    @mcp.tool()
    @resumable
    async def suggest_title(body: str, ctx: Context) -> str:
        """Suggest a title for a note."""
        try:
            return await sample(ctx, f"Suggest a title: {body}")
        except ToolError:
            print("  server: hears no, and makes do with the first word")
            return body.split()[0]

    return mcp
    # --8<-- [end:server]


# --8<-- [start:strategy]
Model = Callable[[CreateMessageRequestParams], Awaitable[CreateMessageResult]]


def stub(reply: str) -> Model:
    async def model(request: CreateMessageRequestParams) -> CreateMessageResult:
        return CreateMessageResult(role="assistant", content=TextContent(text=reply), model="stub")

    return model


STRATEGIES: dict[str, Callable[..., Model]] = {"stub": stub}
# --8<-- [end:strategy]


async def confirm(question: str) -> bool:
    """The person, who minds where their diary goes."""
    willing = "diary" not in question
    print(f"  user:   reads {question!r}, says {'yes' if willing else 'no'}")
    return willing


# --8<-- [start:host]
async def main(mode: str) -> None:
    model = STRATEGIES["stub"](reply="Sourdough")

    async def lend_model(
        context: object, params: CreateMessageRequestParams
    ) -> CreateMessageResult | ErrorData:
        last = params.messages[-1].content
        if not await confirm(last.text if isinstance(last, TextContent) else "(not text)"):
            return ErrorData(code=-1, message="The user said no.")
        return await model(params)

    async with Client(build(), mode=mode, sampling_callback=lend_model) as client:
        [tool] = (await client.list_tools()).tools
        print(f"  host:   finds {tool.name}, with annotations {tool.annotations}")
        for body in ("Feed the starter.", "Dear diary."):
            try:
                result = await client.call_tool(tool.name, {"body": body})
                print(f"  host:   gets {result.structured_content}")
            except MCPError as error:
                print(f"  host:   gets the error {error.code} {error.message!r}")
    # --8<-- [end:host]


if __name__ == "__main__":
    anyio.run(main, "auto")
