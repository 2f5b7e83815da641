"""Lesson 09's lab: a server on a real port, a caller with no token, and a caller with one."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
import anyio.to_thread
import httpx2
import uvicorn
from mcp import Client
from mcp.client.oauth import BearerAuth
from mcp.client.streamable_http import streamable_http_client
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.mcpserver import MCPServer
from pydantic import AnyHttpUrl
from starlette.applications import Starlette


# --8<-- [start:server]
class OneToken:
    """A verifier for the lab only. A real one checks a signature."""

    def __init__(self, url: str) -> None:
        self.url = url

    async def verify_token(self, token: str) -> AccessToken | None:
        if token != "open-sesame":
            return None
        return AccessToken(
            token=token, client_id="lab", subject="ada", scopes=["notes:read"], resource=self.url
        )


def http_app(url: str) -> Starlette:
    auth = AuthSettings(
        issuer_url=AnyHttpUrl("https://login.example/pkb"),
        resource_server_url=AnyHttpUrl(url),
        validate_token_resource=True,
        required_scopes=["notes:read"],
    )
    mcp = MCPServer("pkb", auth=auth, token_verifier=OneToken(url), log_level="WARNING")

    @mcp.tool()
    async def greet() -> str:
        """Greet whoever is signed in."""
        token = get_access_token()
        return f"Hello, {token.subject}." if token else "Hello, stranger."

    return mcp.streamable_http_app()
    # --8<-- [end:server]


@asynccontextmanager
async def running() -> AsyncIterator[str]:
    """Serve the app on a free port of this machine, and yield its URL."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        server = uvicorn.Server(uvicorn.Config(http_app(url), log_config=None, access_log=False))
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(anyio.to_thread.run_sync, server.run, [listener])
            try:
                yield url
            finally:
                server.should_exit = True


async def show(response: httpx2.Response) -> None:
    request = response.request
    if request.method == "GET" and request.url.path == "/mcp":
        return  # The handshake era's stream opens in the background, at no fixed moment.
    line = f"  {request.method} {request.url.path} -> {response.status_code}"
    if "Mcp-Session-Id" in request.headers:
        line += "   Mcp-Session-Id: ..."
    for name in ("Mcp-Method", "Mcp-Name"):
        if name in request.headers:
            line += f"   {name}: {request.headers[name]}"
    print(line)
    if challenge := response.headers.get("WWW-Authenticate"):
        print(f"    {challenge.replace(str(request.url.port), 'PORT')}")


async def main(mode: str) -> None:
    async with (
        running() as url,
        httpx2.AsyncClient(event_hooks={"response": [show]}, trust_env=False, timeout=60) as http,
    ):
        # --8<-- [start:client]
        print("With no token:")
        refused = await http.post(url, json={})
        metadata = await http.get(refused.headers["WWW-Authenticate"].split('"')[1])
        print(f"    sign in at {metadata.json()['authorization_servers'][0]}")

        print("With a token:")
        http.auth = BearerAuth("open-sesame")
        transport = streamable_http_client(url, http_client=http)
        async with Client(transport, mode=mode, validate_tool_results=False) as client:
            result = await client.call_tool("greet")
            print(f"    {result.structured_content}")
        # --8<-- [end:client]


if __name__ == "__main__":
    anyio.run(main, "auto")
