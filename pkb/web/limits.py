"""Checks on the shape of a request: who it is addressed to, who sent it, and how large it is."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from mcp.types import INVALID_REQUEST
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


def refusal(status: int, message: str) -> Response:
    """An HTTP error in JSON-RPC's shape, so that an MCP client can show the message."""
    error = {"code": INVALID_REQUEST, "message": message}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, status)


class CheckHostAndOrigin:
    """Keeps web pages out. Any page can send requests to loopback, but not with our name on them.

    The SDK checks only `/mcp`. The consent page, the exports and the metrics need it as much.
    """

    def __init__(self, app: ASGIApp, urls: tuple[str, ...]) -> None:
        self.app = app
        local = [f"{name}:*" for name in LOOPBACK]
        allowed = TransportSecuritySettings(
            allowed_hosts=[*(urlsplit(url).netloc for url in urls), *local],
            allowed_origins=[*urls, *(f"http://{host}" for host in local)],
        )
        self.security = TransportSecurityMiddleware(allowed)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_request = scope["type"] == "http"
        wrong = await self.security.validate_request(Request(scope)) if is_request else None
        if wrong is None:
            await self.app(scope, receive, send)
            return
        if wrong.status_code == 421:
            advice = "The Host header is not this server's. Behind a proxy, set --public-url."
        else:
            advice = "The Origin header names a web page that may not call this server."
        await refusal(wrong.status_code, advice)(scope, receive, send)


@dataclass
class ReadBody:
    """Reads a body of at most `limit` bytes, and leaves it in the scope for later checks."""

    app: ASGIApp
    limit: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            body = await self.read(Request(scope, receive))
        except ClientDisconnect:
            return
        if body is None:
            advice = f"The request is over the limit of {self.limit:,} bytes. Send it in parts."
            await refusal(413, advice)(scope, receive, send)
            return
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await self.app({**scope, "pkb.body": body}, replay, send)

    async def read(self, request: Request) -> bytes | None:
        if int(request.headers.get("content-length", 0)) > self.limit:
            return None
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > self.limit:  # A chunked request declares no length.
                return None
        return bytes(body)
