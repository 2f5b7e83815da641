"""Lesson 01's lab: start a server as a host would, see what it offers, and call its tool."""

import sys
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters
from mcp.types import TextContent

COURSE = Path(__file__).resolve().parents[2]


# --8<-- [start:client]
async def main(mode: str) -> None:
    command = StdioServerParameters(
        command=sys.executable, args=["lessons/lesson01/lab_server.py"], cwd=COURSE
    )
    async with Client(command, mode=mode) as client:
        print(f"  speaks: {client.protocol_version}")
        for tool in (await client.list_tools()).tools:
            print(f"  offers: {tool.name}: {tool.description}")
        for word in ("before", ""):
            result = await client.call_tool("find_word", {"word": word})
            texts = [block.text for block in result.content if isinstance(block, TextContent)]
            print(f"  {'error' if result.is_error else 'found'}:  {texts}")
    # --8<-- [end:client]


if __name__ == "__main__":
    anyio.run(main, "auto")
