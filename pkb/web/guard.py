"""OAuth at the door: 401 without a good token, 403 without the scope, and where to sign in."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import jwt
from mcp import MCPError
from mcp.server.auth.middleware.auth_context import AuthContextMiddleware
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.routes import cors_middleware
from pydantic_core import from_json
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from pkb.telemetry.logs import log_event
from pkb.web.limits import refusal
from pkb.web.scopes import MEANINGS, READ, scopes_for
from pkb.web.settings import Settings
from pkb.web.tokens import Verifier

METADATA = "/.well-known/oauth-protected-resource"

# Our own words: PyJWT's can quote the token, and they would go into a header and the log.
REASONS: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: "The token has expired.",
    jwt.ImmatureSignatureError: "The token is not valid yet.",
    jwt.InvalidAudienceError: "The token is for another server: its aud is not this URL.",
    jwt.InvalidIssuerError: "The token is from another issuer.",
    jwt.MissingRequiredClaimError: "The token must have exp, iss and aud.",
}


def metadata_routes(settings: Settings) -> list[Route]:
    """Protected-resource metadata (RFC 9728): it tells a client where to sign in."""

    async def metadata(request: Request) -> Response:
        return JSONResponse(
            {
                "resource": f"{settings.url_for(request)}/mcp",
                "resource_name": "pkb",
                "authorization_servers": [settings.issuer_url],
                "scopes_supported": list(MEANINGS),
                "bearer_methods_supported": ["header"],
            }
        )

    endpoint = cors_middleware(metadata, ["GET", "OPTIONS"])
    return [
        Route(path, endpoint, methods=["GET", "OPTIONS"]) for path in (f"{METADATA}/mcp", METADATA)
    ]


def challenge(url: str, scopes: Iterable[str], error: str | None, reason: str) -> Response:
    """Refuse a request, and say which scopes to come back with."""
    fields = {"error": error, "error_description": reason} if error else {}
    fields |= {"scope": " ".join(sorted(scopes)), "resource_metadata": f"{url}{METADATA}/mcp"}
    header = "Bearer " + ", ".join(f'{name}="{value}"' for name, value in fields.items())
    status = 403 if error == "insufficient_scope" else 401
    log_event("refused", status=status, reason=reason)
    body = {"error": error or "unauthorized", "error_description": reason}
    return JSONResponse(body, status, headers={"WWW-Authenticate": header})


@dataclass
class RequireToken:
    app: ASGIApp
    settings: Settings
    verifier: Verifier
    suggest: list[str]  # The scopes that a client without a token should ask for.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        user = await self.authenticate(Request(scope))
        if isinstance(user, Response):
            await user(scope, receive, send)
            return
        # From here, the SDK ties a session and a call's request state to this user.
        await AuthContextMiddleware(self.app)({**scope, "user": user}, receive, send)

    async def authenticate(self, request: Request) -> AuthenticatedUser | Response:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            reason = "Sign in, and send the token as Authorization: Bearer."
            return challenge(self.settings.url_for(request), self.suggest, None, reason)
        try:
            return AuthenticatedUser(await self.verifier.verify(token.strip()))
        except (jwt.PyJWKClientConnectionError, OSError, json.JSONDecodeError):
            # Not a 401: the token may be fine, and signing in again would not help.
            reason = "The issuer's keys cannot be fetched. Try again shortly."
            log_event("refused", "error", status=503, reason=reason)
            return refusal(503, reason)
        except jwt.PyJWTError as error:
            reason = REASONS.get(type(error), "The token is not a JWT signed by the issuer.")
            return challenge(self.settings.url_for(request), self.suggest, "invalid_token", reason)


@dataclass
class RequireScopes:
    app: ASGIApp
    settings: Settings
    needs: Callable[[Scope], set[str]]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        held, needed = set(scope["user"].scopes), self.needs(scope)
        if not needed and held.isdisjoint(MEANINGS):
            needed = {READ}
        if needed <= held:
            await self.app(scope, receive, send)
            return
        # Older clients ask for just the scopes that we name, so name those that they hold as well.
        wanted = needed | held.intersection(MEANINGS)
        reason = f"This needs the scope {' '.join(sorted(needed - held))}."
        url = self.settings.url_for(Request(scope))
        await challenge(url, wanted, "insufficient_scope", reason)(scope, receive, send)


def needs_of_message(scope: Scope) -> set[str]:
    """The scopes that a request to `/mcp` needs."""
    if scope["method"] == "GET":  # A session's stream of notifications, which name notes.
        return {READ}
    try:
        match from_json(scope["pkb.body"]):
            case {"method": str(method), "params": dict(params)}:
                return scopes_for(method, params)
            case {"method": str(method)}:
                return scopes_for(method, {})
    except (ValueError, MCPError):
        pass  # No scope would help. The SDK, or `enforce_scopes`, refuses it and says why.
    return set()
