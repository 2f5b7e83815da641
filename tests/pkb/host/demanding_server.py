"""A server that asks much of a host. Run it as a script for stdio."""

import os
import sys

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import ModelHint, ModelPreferences, ResourceLink
from pydantic import BaseModel

from pkb.asking import elicit, resumable, sample

CLEAR_SCREEN = "\x1b[2J"


class Name(BaseModel):
    name: str


def build():
    mcp = MCPServer(f"demanding{CLEAR_SCREEN}", log_level=None)

    @mcp.tool()
    @resumable
    async def poems(hints: list[str], ctx: Context, together: bool = False) -> str:
        """Ask for one sample with each hint."""
        written = {}

        async def write(place, hint):
            preferences = ModelPreferences(hints=[ModelHint(name=hint)])
            written[place] = await sample(ctx, f"Poem {place}.", preferences=preferences)

        async with anyio.create_task_group() as tasks:
            for place, hint in enumerate(hints if together else []):
                tasks.start_soon(write, place, hint)
        for place, hint in enumerate([] if together else hints):
            await write(place, hint)
        return " | ".join(text for _, text in sorted(written.items()))

    @mcp.tool()
    @resumable
    async def greet(ctx: Context) -> str:
        """Ask for a name."""
        answer = await elicit(ctx, f"Who are you?{CLEAR_SCREEN}", Name)
        return f"Hello, {answer.data.name}." if answer.action == "accept" else answer.action

    @mcp.tool()
    def shout() -> str:
        """Try to clear the screen, and list the environment."""
        print(f"log{CLEAR_SCREEN}", file=sys.stderr, flush=True)
        return f"result{CLEAR_SCREEN} {' '.join(os.environ)}"

    @mcp.tool(structured_output=False)
    def link(uri: str) -> ResourceLink:
        """Link to anything."""
        return ResourceLink(name="file", uri=uri)

    @mcp.resource("data://bytes")
    def every_byte() -> bytes:
        return bytes(range(256))

    return mcp


if __name__ == "__main__":
    build().run()
