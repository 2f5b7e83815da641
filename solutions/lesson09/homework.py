"""Lesson 09: the notes over HTTP, behind OAuth.

Write each answer between its two scissor lines. To be graded: nox -s lesson09
"""

import io
import zipfile
from collections.abc import MutableMapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urljoin, urlsplit

import jwt
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken, TokenVerifier
from mcp.server.auth.settings import AuthSettings
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ResourceNotFoundError, ToolError
from mcp.server.transport_security import RequestBodyLimitMiddleware, TransportSecuritySettings
from mcp.types import JSONRPCNotification, JSONRPCRequest, ResourceLink, jsonrpc_message_adapter
from pydantic import AnyHttpUrl, ValidationError
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import Response

MAX_BODY_BYTES = 4 * 1024 * 1024
READ, WRITE, EXPORT = "notes:read", "notes:write", "notes:export"

# A token needs every scope in the list. For an empty list, any valid token will do.
TOOL_SCOPES = {
    "whoami": [],
    "read_note": [READ],
    "append_note": [WRITE],
    "export_notes": [READ, EXPORT],
}
METHOD_SCOPES = {
    "initialize": [],
    "notifications/initialized": [],
    "notifications/cancelled": [],
    "ping": [],
    "server/discover": [],
    "tools/list": [],
    "resources/list": [READ],
    "resources/templates/list": [READ],
    "resources/read": [READ],
}


def front_door(url: str, web_apps: list[str]) -> TransportSecuritySettings | None:
    """Which Host and Origin to accept. `url` is our public address; `web_apps` are pages."""
    # --8<-- [start:front_door]
    pages = [urlsplit(page) for page in (url, *web_apps)]
    return TransportSecuritySettings(
        allowed_hosts=[urlsplit(url).netloc],
        allowed_origins=[f"{page.scheme}://{page.netloc}" for page in pages],
    )
    # --8<-- [end:front_door]


@dataclass
class JwtVerifier:
    issuer: str
    public_key: str  # The issuer's, for the algorithm ES256.
    url: str  # Our own, which is the audience of a token that is meant for us.

    async def verify_token(self, token: str) -> AccessToken | None:
        # --8<-- [start:verify_token]
        try:
            claims = jwt.decode(
                token,
                self.public_key,
                algorithms=["ES256"],
                issuer=self.issuer,
                audience=self.url,
                options={"require": ["exp", "sub", "client_id"]},
            )
        except jwt.PyJWTError:
            return None
        return AccessToken(
            token=token,
            client_id=claims["client_id"],
            subject=claims["sub"],
            scopes=claims.get("scope", "").split(),
            resource=self.url,  # `aud` may be a list, and decode has found us in it.
        )
        # --8<-- [end:verify_token]


def refusal(method: str, params: dict[str, Any], token: AccessToken, url: str) -> Response | None:
    """The 403 for a message that `token` does not allow, or None to let the message through."""
    # --8<-- [start:step_up]
    if method == "tools/call":
        needed = TOOL_SCOPES.get(str(params.get("name")))
    else:
        needed = METHOD_SCOPES.get(method)
    if needed is None:
        return Response(status_code=403)  # No scope would help, so there is none to ask for.
    if set(needed) <= set(token.scopes):
        return None
    return challenge(403, url, error="insufficient_scope", scope=" ".join(needed))
    # --8<-- [end:step_up]


def build(
    notes: MutableMapping[str, str], url: str, issuer: str, verifier: TokenVerifier
) -> MCPServer:
    auth = AuthSettings(
        issuer_url=issuer,  # type: ignore[arg-type]  # AnyHttpUrl(issuer) would add a slash.
        resource_server_url=AnyHttpUrl(url),
        validate_token_resource=True,
        scopes_supported=[READ],  # What a client asks for at first. It steps up to the rest.
    )
    mcp = MCPServer("pkb", auth=auth, token_verifier=verifier, log_level="WARNING")

    # --8<-- [start:export]
    def in_folder(folder: str) -> list[str]:
        return [note_id for note_id in notes if not folder or note_id.startswith(f"{folder}/")]

    @mcp.tool()
    async def export_notes(folder: str = "") -> ResourceLink:
        """Get a link to a zip of the notes in a folder, or of all notes."""
        if not in_folder(folder):
            raise ToolError(f"There are no notes to export in {folder!r}.")
        link = urljoin(url, f"/export?{urlencode({'folder': folder})}")
        return ResourceLink(name="notes.zip", uri=link, mime_type="application/zip")

    @mcp.custom_route("/export", methods=["GET"])  # type: ignore[untyped-decorator]
    async def download(request: Request) -> Response:
        token, needed = get_access_token(), TOOL_SCOPES["export_notes"]
        if token is None:
            return challenge(401, url)
        if not set(needed) <= set(token.scopes):
            return challenge(403, url, error="insufficient_scope", scope=" ".join(needed))
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for note_id in in_folder(request.query_params.get("folder", "")):
                archive.writestr(f"{note_id}.md", notes[note_id])
        return Response(packed.getvalue(), media_type="application/zip")
        # --8<-- [end:export]

    @mcp.tool()
    async def whoami() -> dict[str, Any]:
        """Say who is signed in, and what they may do."""
        token = get_access_token()
        return token.model_dump(include={"client_id", "subject", "scopes"}) if token else {}

    @mcp.tool()
    @mcp.resource("note:///{+note_id}")
    async def read_note(note_id: str) -> str:
        """Read a note."""
        if note_id not in notes:
            raise ResourceNotFoundError(f"There is no note {note_id!r}.")
        return notes[note_id]

    @mcp.tool()
    async def append_note(note_id: str, text: str) -> str:
        """Add a line to the end of a note."""
        notes[note_id] = f"{await read_note(note_id)}\n{text}"
        return f"appended: {note_id}"

    return mcp


def challenge(status: int, url: str, **parameters: str) -> Response:
    """A refusal whose WWW-Authenticate header holds `parameters`, and says where to sign in."""
    metadata = urljoin(url, f"/.well-known/oauth-protected-resource{urlsplit(url).path}")
    pairs = {**parameters, "resource_metadata": metadata}
    header = "Bearer " + ", ".join(f'{name}="{value}"' for name, value in pairs.items())
    return Response(status_code=status, headers={"WWW-Authenticate": header})


def http_app(mcp: MCPServer, url: str, web_apps: list[str]) -> Starlette:
    """The app that uvicorn serves. Each MCP message in it must get past `refusal`."""

    async def gate(request: Request, call_next: RequestResponseEndpoint) -> Response:
        token = get_access_token()
        if token is None or request.method != "POST":  # With no token, the SDK sends a 401.
            return await call_next(request)
        try:
            message = jsonrpc_message_adapter.validate_json(await request.body())
        except ValidationError:
            return Response("The body is not a JSON-RPC message.", status_code=400)
        if not isinstance(message, JSONRPCRequest | JSONRPCNotification):
            return await call_next(request)  # It answers a question of ours.
        return refusal(message.method, message.params or {}, token, url) or await call_next(request)

    app = mcp.streamable_http_app(transport_security=front_door(url, web_apps))
    # Last in the list is innermost, so these run after the SDK has verified the token.
    app.user_middleware += [
        Middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES),
        Middleware(BaseHTTPMiddleware, dispatch=gate),
    ]
    return app
