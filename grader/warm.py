"""Imported once by the process that `grade_afresh` forks, so that no fork pays for any of it."""

import gc

gc.disable()

import anyio  # noqa: E402
from mcp import Client  # noqa: E402
from mcp.server import MCPServer  # noqa: E402

import grader.grading  # noqa: E402, F401
from pkb.host.wire import MODES, in_memory  # noqa: E402


async def _rehearse() -> None:
    """The SDK imports modules and builds validators on first use."""
    server = MCPServer("warm", log_level="ERROR")

    @server.tool()
    async def echo(text: str) -> str:
        return text

    for mode in MODES.values():
        async with Client(in_memory(server), mode=mode) as client:
            await client.call_tool("echo", {"text": ""})


anyio.run(_rehearse)
gc.freeze()
gc.enable()
