"""Run a lab in one era, and record the frames of every client that it opens."""

import importlib
import itertools
from typing import Any
from unittest import mock

from mcp import Client, StdioServerParameters, stdio_client
from mcp.client._memory import InMemoryTransport

# `Client(url, auth=...)` makes its transport with this, and gives no other way to wrap it.
from mcp.client.client import _authenticated_transport
from mcp.client.streamable_http import streamable_http_client
from mcp.server import MCPServer, Server

from grader.labs.catalogue import Lab
from pkb.host.trace import masked
from pkb.host.wire import MODES, Frame, recorded


async def run(lab: Lab, era: str, **options: Any) -> list[Frame]:
    """Run the lab, which prints as it goes. Return its frames, one connection after another."""
    connections: list[list[Frame]] = []

    def recording_client(server: Any, **settings: Any) -> Client:
        connections.append([])
        transport = _transport(server, settings)
        return Client(recorded(transport, connections[-1]), **settings)

    module = importlib.import_module(lab.module)
    with (
        mock.patch.object(module, "Client", recording_client),
        # The SDK numbers listen requests across the process, so earlier runs would show in a trace.
        mock.patch("mcp.client.subscriptions._listen_ids", itertools.count(1)),
    ):
        await module.main(MODES[era], **options)
    return masked([frame for frames in connections for frame in frames])


def _transport(server: Any, settings: dict[str, Any]) -> Any:
    """The transport that `Client` would make for itself. Takes the settings that belong to it."""
    if isinstance(server, MCPServer | Server):
        return InMemoryTransport(server, raise_exceptions=settings.pop("raise_exceptions", False))
    if isinstance(server, StdioServerParameters):
        return stdio_client(server)
    if isinstance(server, str):
        keep_open = settings.pop("keep_open_on_network_error", False)
        if auth := settings.pop("auth", None):
            return _authenticated_transport(server, auth, keep_open_on_network_error=keep_open)
        return streamable_http_client(server, keep_open_on_network_error=keep_open)
    return server
