"""MCP over a `Line`: a client in one process, a server in the other, whichever way round."""

from collections.abc import AsyncIterator, MutableMapping
from contextlib import asynccontextmanager, suppress
from types import ModuleType
from typing import Any

import anyio
from anyio.abc import ObjectStream
from mcp.client import Transport
from mcp.server import MCPServer
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from grader.student.link import Line
from pkb.host.wire import as_json, in_memory


class _Messages(ObjectStream[SessionMessage]):
    def __init__(self, line: Line) -> None:
        self._line = line

    async def send(self, item: SessionMessage) -> None:
        await self._line.send(as_json(item))

    async def receive(self) -> SessionMessage:
        message = await self._line.receive()
        return SessionMessage(jsonrpc_message_adapter.validate_python(message, by_name=False))

    async def send_eof(self) -> None:
        await self._line.send_eof()

    async def aclose(self) -> None:
        await self._line.aclose()


@asynccontextmanager
async def transport(line: Line) -> AsyncIterator[tuple[Any, Any]]:
    """The client's end: a transport to whatever server `carry` has at the line's other end."""
    async with _Messages(line) as messages:
        yield messages, messages


async def carry(line: Line, server: Transport) -> None:
    """The server's end: pass frames between the line and a server until either hangs up."""

    async def pump(source: Any, sink: Any) -> None:
        with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError):
            async for item in source:
                if isinstance(item, Exception):
                    raise item
                await sink.send(item)
        pumps.cancel_scope.cancel()

    async with _Messages(line) as client, server as (read, write):  # noqa: SIM117
        async with anyio.create_task_group() as pumps:
            pumps.start_soon(pump, client, write)
            pumps.start_soon(pump, read, client)


async def serve(
    homework: ModuleType, line: Line, notes: MutableMapping[str, str], **options: Any
) -> None:
    """The usual driver: build the student's server and put it on the line."""
    if not callable(getattr(homework, "build", None)):
        raise TypeError("This file has no function `build(notes)`. Is it the right lesson's?")
    server = homework.build(notes, **options)
    if not isinstance(server, MCPServer):
        raise TypeError(f"build() must end with `return mcp`; it returned {server!r}.")
    await carry(line, in_memory(server))
