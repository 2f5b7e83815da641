"""Another right answer: claims tested by hand, a sync tool, and links that name a ticket."""

import io
import secrets
import zipfile
from collections.abc import MutableMapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin, urlsplit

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
    settings = TransportSecuritySettings()
    settings.allowed_hosts.append(url.split("/")[2])
    for address in [*web_apps, url]:
        settings.allowed_origins.append("/".join(address.split("/")[:3]))
    return settings


@dataclass
class JwtVerifier:
    issuer: str
    public_key: str  # The issuer's, for the algorithm ES256.
    url: str  # Our own, which is the audience of a token that is meant for us.

    async def verify_token(self, token: str) -> AccessToken | None:
        try:
            claims = jwt.decode(token, self.public_key, ["ES256"], {"verify_aud": False})
        except jwt.InvalidTokenError:
            return None
        if not claims.keys() >= {"iss", "aud", "exp", "sub", "client_id"}:
            return None
        audience = [claims["aud"]] if isinstance(claims["aud"], str) else claims["aud"]
        if claims["iss"] != self.issuer or self.url not in audience:
            return None
        return AccessToken(
            token=token,
            client_id=claims["client_id"],
            subject=claims["sub"],
            scopes=sorted(claims["scope"].split(" ")) if "scope" in claims else [],
            expires_at=claims["exp"],
            resource=self.url,
            claims=claims,
        )


def refusal(method: str, params: dict[str, Any], token: AccessToken, url: str) -> Response | None:
    """The 403 for a message that `token` does not allow, or None to let the message through."""
    is_call = method == "tools/call"
    table, key = (TOOL_SCOPES, str(params.get("name"))) if is_call else (METHOD_SCOPES, method)
    if key not in table:
        return challenge(403, url, error="insufficient_scope")
    for scope in table[key]:
        if scope not in token.scopes:
            wanted = " ".join(reversed(table[key]))
            return challenge(403, url, scope=wanted, error="insufficient_scope")
    return None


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

    tickets: dict[str, list[str]] = {}

    @mcp.tool()
    def export_notes(folder: str = "") -> list[str | ResourceLink]:
        """Export notes."""
        prefix = folder and folder + "/"
        chosen = sorted(each for each in notes if each.startswith(prefix))
        if not chosen:
            raise ToolError(f"{folder} is empty")
        tickets[ticket := secrets.token_hex()] = chosen
        uri = urljoin(url, f"/zips/{ticket}")
        return ["Ready.", ResourceLink(name="export", uri=uri, mime_type="application/zip")]

    @mcp.custom_route("/zips/{ticket}", methods=["GET"])  # type: ignore[untyped-decorator]
    async def download(request: Request) -> Response:
        if not (token := get_access_token()):
            return challenge(401, url, error="invalid_token")
        if denied := refusal("tools/call", {"name": "export_notes"}, token, url):
            return denied
        archive = zipfile.ZipFile(buffer := io.BytesIO(), "w")
        for note_id in tickets[request.path_params["ticket"]]:
            archive.writestr(note_id + ".md", notes[note_id].encode())
        archive.close()
        return Response(buffer.getvalue(), headers={"Content-Type": "application/zip"})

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
