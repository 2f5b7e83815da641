"""Lesson 05's lab: the ways in which a call can fail, and who hears of each."""

import logging
from typing import Annotated, Any

import anyio
from mcp import Client, MCPError
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import INTERNAL_ERROR, TextContent
from pydantic import Field


# --8<-- [start:server]
def build(notes: dict[str, str]) -> MCPServer:
    mcp = MCPServer("quoter", log_level="WARNING")

    @mcp.tool()
    async def quote(note_id: str, line: Annotated[int, Field(ge=1)]) -> str:
        """Quote one line of a note. The first line is 1."""
        lines = notes[note_id].splitlines()  # Nobody thought of an unknown id.
        if line > len(lines):
            raise ToolError(f"{note_id!r} has {len(lines)} lines. Ask for one of those.")
        return lines[line - 1]

    @mcp.tool()
    async def back_up() -> str:
        """Copy the notes to the backup drive."""
        raise MCPError(INTERNAL_ERROR, "This server was started without a backup drive.")

    return mcp
    # --8<-- [end:server]


# --8<-- [start:client]
async def attempt(client: Client, tool: str, **arguments: Any) -> None:
    print(f"  {tool} {arguments}")
    try:
        result = await client.call_tool(tool, arguments)
    except MCPError as error:
        print(f"    JSON-RPC error {error.code}: {error.message}")
    else:
        text = "".join(block.text for block in result.content if isinstance(block, TextContent))
        print(f"    {'tool error' if result.is_error else 'result'}: {first_words(text)}")
    # --8<-- [end:client]


def first_words(text: str) -> str:
    """A message without the details that pydantic adds in square brackets."""
    return text.partition(" [")[0].replace("\n", "\n      ")


def print_crash(record: logging.LogRecord) -> bool:
    """A log filter that prints one line in place of the traceback."""
    if record.exc_info and record.exc_info[1]:
        print(f"    server's log: {record.exc_info[1].__cause__!r}, with a traceback")
    return False


async def main(mode: str) -> None:
    server = build({"starter": "Feed it the night before.\nKeep it warm."})
    server_log = logging.getLogger(MCPServer.__module__)
    server_log.addFilter(print_crash)
    try:
        async with Client(server, mode=mode) as client:
            await attempt(client, "quote", note_id="starter", line=2)
            await attempt(client, "quote", note_id="starter", line=0)
            await attempt(client, "quote", note_id="starter", line=9)
            await attempt(client, "quote", note_id="stater", line=1)
            await attempt(client, "back_up")
    finally:
        server_log.removeFilter(print_crash)


if __name__ == "__main__":
    anyio.run(main, "auto")
