"""The ASGI application: every route, and the checks that stand before each."""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING

import anyio
import httpx2
from mcp.server.mcpserver import MCPServer
from mcp.server.request_state import RequestStateSecurity
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.types import ASGIApp

from pkb.notes.vault import Vault
from pkb.web import export
from pkb.web.consent import consent_route
from pkb.web.embedded import EmbeddedIssuer
from pkb.web.guard import RequireScopes, RequireToken, metadata_routes, needs_of_message
from pkb.web.limits import CheckHostAndOrigin, ReadBody
from pkb.web.metrics import metrics_routes
from pkb.web.outside import outside_verifier
from pkb.web.scopes import EXPORT, enforce_scopes, usual_scopes
from pkb.web.sessions import RouteSessions
from pkb.web.settings import Settings
from pkb.web.streams import EndIdleStreams

if TYPE_CHECKING:
    from opentelemetry.sdk.metrics.export import InMemoryMetricReader

OpenNotes = Callable[..., tuple[MCPServer, Vault]]  # Its keywords go to MCPServer.

MAX_MESSAGE_BYTES = 16 * 1024 * 1024  # The largest note, even with its characters escaped.
MAX_SIGN_IN_BYTES = 64 * 1024


def make_app(
    open_notes: OpenNotes,
    settings: Settings,
    *,
    stopping: anyio.Event,
    totals: "InMemoryMetricReader | None" = None,
    worker: int = 0,
) -> Starlette:
    server, vault = open_notes(
        # The same key in every worker, so that each can open the state that another sealed.
        request_state_security=RequestStateSecurity(keys=[settings.state_key]),
        middleware=[enforce_scopes] if settings.auth else [],
    )
    others = {str(n): url for n, url in enumerate(settings.worker_urls) if n != worker}
    # For calling those. It has no limit on time or connections, as a stream may be open for hours.
    http = httpx2.AsyncClient(trust_env=False, timeout=None, limits=httpx2.Limits())

    endpoint = sdk_endpoint(server)
    if others:
        endpoint = RouteSessions(endpoint, str(worker), others, http)
    endpoint = EndIdleStreams(endpoint, stopping)

    routes: list[BaseRoute] = [
        Route("/health", health),
        *metrics_routes(settings, totals, list(others.values()), http),
    ]
    if settings.auth:
        export.register(server, vault, settings)
        routes += protected_routes(endpoint, vault, settings)
    else:
        routes.append(Route("/mcp", ReadBody(endpoint, MAX_MESSAGE_BYTES)))

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        try:
            async with http, server.session_manager.run():
                yield
        except Exception:
            # uvicorn reports this as ready-made text, which our log would leave out.
            logging.getLogger(__name__).exception("The server could not start or stop cleanly.")
            raise

    checks = [Middleware(CheckHostAndOrigin, settings.urls)]
    return Starlette(routes=routes, middleware=checks, lifespan=lifespan)


def sdk_endpoint(server: MCPServer) -> ASGIApp:
    """The SDK's Streamable HTTP, for both eras, without the application that it comes in."""
    checked_already = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    server.streamable_http_app(
        transport_security=checked_already, max_request_body_size=MAX_MESSAGE_BYTES
    )
    return StreamableHTTPASGIApp(server.session_manager)


def protected_routes(endpoint: ASGIApp, vault: Vault, settings: Settings) -> list[BaseRoute]:
    sign_in: list[BaseRoute] = []
    if settings.issuer:
        verifier = outside_verifier(settings.issuer, settings.resources)
    else:
        issuer = EmbeddedIssuer(settings, vault.root)
        verifier = issuer.verifier()
        small = [Middleware(ReadBody, MAX_SIGN_IN_BYTES)]
        sign_in = [Mount("", routes=[*issuer.routes(), consent_route(issuer)], middleware=small)]

    # In order: a stranger is turned away before we read the body, which says what scope it needs.
    before_mcp = [
        Middleware(RequireToken, settings, verifier, usual_scopes(read_only=settings.read_only)),
        Middleware(ReadBody, MAX_MESSAGE_BYTES),
        Middleware(RequireScopes, settings, needs_of_message),
    ]
    before_download = [
        Middleware(RequireToken, settings, verifier, [EXPORT]),
        Middleware(RequireScopes, settings, lambda _: {EXPORT}),
    ]
    download = partial(export.download, settings.folder)
    return [
        Route("/mcp", endpoint, middleware=before_mcp),
        Route("/exports/{name}", download, middleware=before_download),
        *metadata_routes(settings),
        *sign_in,
    ]


async def health(request: Request) -> Response:
    return JSONResponse({"status": "ok"})
