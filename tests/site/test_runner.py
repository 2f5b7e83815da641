"""This file is itself a lab, whose clients reach a loopback URL with a token and without."""

import asyncio
import socket

import pytest
import uvicorn
from mcp import Client
from mcp.client.oauth import BearerAuth
from mcp.server.mcpserver import Context, MCPServer

from grader.labs.catalogue import Lab
from grader.labs.runner import run
from pkb.host.wire import MODES


async def main(mode):
    mcp = MCPServer("echo", log_level=None)

    @mcp.tool()
    def headers(ctx: Context) -> str:
        sent = ctx.request_context.request.headers
        return f"{sent['host']} {sent.get('authorization')}"

    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        server = uvicorn.Server(
            uvicorn.Config(mcp.streamable_http_app(), log_config=None, ws="none")
        )
        serving = asyncio.create_task(server.serve([listener]))
        for auth in (BearerAuth("sesame"), None):
            async with Client(url, mode=mode, auth=auth) as client:
                await client.call_tool("headers")
        server.should_exit = True
        await serving


@pytest.mark.parametrize("era", MODES)
async def test_clients_of_a_url_are_recorded_with_and_without_auth(era):
    frames = await run(Lab("http", __name__, ""), era)
    results = [frame["message"].get("result", {}).get("structuredContent") for frame in frames]
    assert [result["result"] for result in results if result] == [
        "127.0.0.1:PORT Bearer sesame",
        "127.0.0.1:PORT None",
    ]
