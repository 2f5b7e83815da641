"""End the streams that would otherwise never end."""

import math
import time
from dataclasses import dataclass

import anyio
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send


@dataclass
class EndIdleStreams:
    """Closes a stream of notifications when its token expires, or when the server stops.

    Left open, it would go on naming notes to a client that has lost the right to know, and would
    hold up a shutdown. Calls are left to finish.
    """

    app: ASGIApp
    stopping: anyio.Event

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        listens = Headers(scope=scope).get("mcp-method") == "subscriptions/listen"
        if not (listens or scope["method"] == "GET"):
            await self.app(scope, receive, send)
            return
        expires = scope["user"].access_token.expires_at if "user" in scope else math.inf
        is_open = False

        async def watch(message: Message) -> None:
            nonlocal is_open
            is_open = message["type"] == "http.response.start" or message.get("more_body", False)
            await send(message)

        async def serve() -> None:
            await self.app(scope, receive, watch)
            tasks.cancel_scope.cancel()

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(serve)
            with anyio.move_on_after(expires - time.time()):
                await self.stopping.wait()
            tasks.cancel_scope.cancel()
        if is_open:
            await send({"type": "http.response.body"})
