"""Lesson 06's lab: a list that loses a note between pages, and a long call that is cancelled."""

import anyio
from mcp import Client
from mcp.server import Server, ServerRequestContext
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import ListResourcesResult, PaginatedRequestParams, Resource


# --8<-- [start:pages]
def build_lister(ids: list[str]) -> Server:
    async def list_resources(
        ctx: ServerRequestContext, params: PaginatedRequestParams | None
    ) -> ListResourcesResult:
        start = int(params.cursor) if params and params.cursor else 0  # A poor kind of cursor.
        end = start + 2
        return ListResourcesResult(
            resources=[Resource(name=name, uri=f"note:///{name}") for name in ids[start:end]],
            next_cursor=str(end) if end < len(ids) else None,
        )

    return Server("lister", on_list_resources=list_resources)


async def walk_the_pages(mode: str) -> None:
    ids = ["apples", "bread", "cheese", "dates", "eggs"]
    async with Client(build_lister(ids), mode=mode) as client:
        cursor = None
        while True:
            page = await client.list_resources(cursor=cursor)
            print(f"  client: gets {[resource.name for resource in page.resources]}")
            if (cursor := page.next_cursor) is None:
                break
            print(f"  user:   deletes {ids.pop(0)!r}")
    # --8<-- [end:pages]


async def read_slowly(note_id: str) -> str:
    """Stands in for a network drive, which hangs at the third note."""
    if note_id == "cheese":
        await anyio.sleep_forever()
    return f"All about {note_id}."


# --8<-- [start:server]
def build_counter(ids: list[str]) -> MCPServer:
    mcp = MCPServer("counter")

    @mcp.tool()
    async def count_words(ctx: Context) -> int:
        """Count the words in all the notes."""
        words = 0
        try:
            for done, note_id in enumerate(ids, start=1):
                words += len((await read_slowly(note_id)).split())
                await ctx.report_progress(done, len(ids), f"read {note_id}")
        finally:
            print(f"  server: stops, having counted {words} words")
        return words

    return mcp
    # --8<-- [end:server]


# --8<-- [start:client]
async def lose_patience(mode: str) -> None:
    stop_button = anyio.CancelScope()

    async def show(progress: float, total: float | None, message: str | None) -> None:
        print(f"  client: {progress:g} of {total:g}, {message}")
        if progress == 2:
            print("  user:   presses Stop")
            stop_button.cancel()

    async with Client(build_counter(["apples", "bread", "cheese", "dates"]), mode=mode) as client:
        with stop_button:
            await client.call_tool("count_words", progress_callback=show)
        tools = (await client.list_tools()).tools
        print(f"  client: got no result, but can still list {tools[0].name}")
    # --8<-- [end:client]


async def main(mode: str) -> None:
    await walk_the_pages(mode)
    print()
    await lose_patience(mode)


if __name__ == "__main__":
    anyio.run(main, "auto")
