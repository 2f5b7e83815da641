"""Record the JSON-RPC frames that pass between a client and a server, on any transport."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any, Literal, Self, TypedDict

from mcp.client import Transport

# The SDK's one in-memory transport with real frames in both eras has no public name yet.
from mcp.client._memory import InMemoryTransport
from mcp.server import MCPServer
from mcp.shared.message import SessionMessage

HANDSHAKE = "2025-11-25"
STATELESS = "2026-07-28"
# The `mode` that makes the SDK's client speak each era. "auto" also runs discovery.
MODES = {HANDSHAKE: "legacy", STATELESS: "auto"}

Sender = Literal["client", "server"]


class Frame(TypedDict):
    sender: Sender
    message: dict[str, Any]


def in_memory(server: MCPServer) -> Transport:
    """A transport to a server in this process. `Client(server)` would skip the frames."""
    return InMemoryTransport(server)


def as_json(item: SessionMessage) -> dict[str, Any]:
    """A message as it is written on the wire."""
    return item.message.model_dump(mode="json", by_alias=True, exclude_unset=True)


@asynccontextmanager
async def recorded(transport: Transport, frames: list[Frame]) -> AsyncIterator[tuple[Any, Any]]:
    """Wrap a client's transport so that every frame is appended to `frames`."""

    def note(sender: Sender) -> Callable[[SessionMessage], None]:
        return lambda item: frames.append(Frame(sender=sender, message=as_json(item)))

    async with transport as (read, write):
        yield _Tap(read, note("server")), _Tap(write, note("client"))


class _Tap:
    """Stands in for a read or a write stream, and shows `note` each message that passes."""

    def __init__(self, stream: Any, note: Callable[[SessionMessage], None]) -> None:
        self._stream = stream
        self._note = note

    def _noted(self, item: SessionMessage | Exception) -> SessionMessage | Exception:
        if isinstance(item, SessionMessage):
            self._note(item)
        return item

    async def send(self, item: SessionMessage) -> None:
        await self._stream.send(self._noted(item))

    async def receive(self) -> SessionMessage | Exception:
        return self._noted(await self._stream.receive())

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> SessionMessage | Exception:
        return self._noted(await anext(self._stream))

    async def __aenter__(self) -> Self:
        await self._stream.__aenter__()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self._stream.__aexit__(*exc_info)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
