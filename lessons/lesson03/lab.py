"""Lesson 03's lab: to-do lists as resources, and a client that keeps its copy of one fresh."""

import anyio
from mcp import Client
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ResourceNotFoundError
from mcp.types import (
    Completion,
    CompletionArgument,
    CompletionContext,
    PromptReference,
    ResourceTemplateReference,
    TextResourceContents,
)


# --8<-- [start:server]
def build(todos: dict[str, list[str]]) -> MCPServer:
    mcp = MCPServer("todo")

    @mcp.resource("todo://days", mime_type="text/plain")
    async def days() -> str:
        """The days that have a to-do list."""
        return ", ".join(todos)

    @mcp.resource("todo://day/{day}", mime_type="text/plain")
    async def one_day(day: str) -> str:
        """What there is to do on one day."""
        if day not in todos:
            raise ResourceNotFoundError(f"There is no list for {day!r}.")
        return ", ".join(todos[day])

    @mcp.completion()  # type: ignore[no-untyped-call, untyped-decorator]
    async def complete(
        ref: ResourceTemplateReference | PromptReference,
        argument: CompletionArgument,
        context: CompletionContext | None,
    ) -> Completion:
        return Completion(values=[day for day in todos if day.startswith(argument.value)])

    @mcp.tool()
    async def add_todo(day: str, item: str, ctx: Context) -> None:
        """Add an item to a day's list."""
        todos.setdefault(day, []).append(item)
        await ctx.notify_resource_updated(f"todo://day/{day}")

    return mcp
    # --8<-- [end:server]


async def show(client: Client, uri: str) -> None:
    [contents] = (await client.read_resource(uri)).contents
    assert isinstance(contents, TextResourceContents)
    print(f"  read {uri}: {contents.text}")


async def main(mode: str) -> None:
    server = build({"saturday": ["feed the starter"], "sunday": ["bake"], "monday": ["buy flour"]})
    async with Client(server, mode=mode, validate_tool_results=False) as client:
        [resource] = (await client.list_resources()).resources
        [template] = (await client.list_resource_templates()).resource_templates
        print(f"  resource: {resource.uri}\n  template: {template.uri_template}")

        ref = ResourceTemplateReference(uri=template.uri_template)
        result = await client.complete(ref, {"name": "day", "value": "s"})
        print(f"  's' could be: {result.completion.values}")

        # --8<-- [start:client]
        uri, addition = "todo://day/sunday", {"day": "sunday", "item": "eat"}
        await show(client, uri)
        offered = client.server_capabilities.resources
        if offered and offered.subscribe:
            async with client.listen(resource_subscriptions=[uri]) as changes:
                await client.call_tool("add_todo", addition)
                print(f"  told: {await anext(changes)}")
                await show(client, uri)
        else:
            await client.call_tool("add_todo", addition)
            print("  told nothing: the server offers no subscriptions")
            await show(client, uri)
        # --8<-- [end:client]


if __name__ == "__main__":
    anyio.run(main, "auto")
