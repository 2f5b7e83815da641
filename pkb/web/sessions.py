"""Bring each request of a handshake-era session to the worker that holds the session.

A stateless request carries all that it needs, and any worker can serve it. A session lives in one
worker's memory, along with the call that waits there for a sample or a form, yet the system hands
each connection to any worker. So a session's id begins with its worker's number, and the others
pass its requests on.
"""

from dataclasses import dataclass

import anyio
import httpx2
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import StreamingResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pkb.web.limits import refusal

SESSION = "mcp-session-id"
# These belong to one connection, or our own server adds them.
NOT_PASSED_ON = {"connection", "content-length", "transfer-encoding", "expect", "date", "server"}


@dataclass
class RouteSessions:
    app: ASGIApp
    me: str
    others: dict[str, str]  # A worker's number, and the address where it alone listens.
    http: httpx2.AsyncClient

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        worker, _, session = Headers(scope=scope).get(SESSION, "").partition("-")
        if worker in self.others:
            await self.forward(f"{self.others[worker]}/mcp", scope, receive, send)
            return
        if worker == self.me:
            MutableHeaders(scope=scope)[SESSION] = session

        async def with_our_number(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if SESSION in headers:
                    headers[SESSION] = f"{self.me}-{headers[SESSION]}"
            await send(message)

        await self.app(scope, receive, with_our_number)

    async def forward(self, url: str, scope: Scope, receive: Receive, send: Send) -> None:
        sent = [(k, v) for k, v in scope["headers"] if k.decode() not in NOT_PASSED_ON]
        request = httpx2.Request(scope["method"], url, headers=sent, content=scope["pkb.body"])
        try:
            reply = await self.http.send(request, stream=True)
        except httpx2.TransportError:
            advice = "The worker that held this session has stopped. Connect again."
            await refusal(502, advice)(scope, receive, send)
            return
        try:
            headers = {k: v for k, v in reply.headers.items() if k not in NOT_PASSED_ON}
            relay = StreamingResponse(reply.aiter_raw(), reply.status_code, headers)
            await relay(scope, receive, send)
        finally:
            with anyio.CancelScope(shield=True):
                await reply.aclose()
