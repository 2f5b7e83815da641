"""Reach a server by URL, and sign in when it asks."""

import os
import webbrowser
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.oauth import (
    BearerAuth,
    InMemoryOAuthStore,
    OAuthApp,
    UserAuth,
    authorize_in_browser,
)
from mcp.client.streamable_http import streamable_http_client

from pkb.host.errors import HostError

# No limit on reading: a tool may work, or a form may wait, for as long as the user likes.
TIMEOUT = httpx2.Timeout(30, read=None)


class Remote:
    """A server's address, and the credentials for it. They last one run, and are never stored."""

    def __init__(self, url: str, token_variable: str | None, *, interactive: bool) -> None:
        self._url = url
        self._auth = _bearer(token_variable) if token_variable else _oauth(url, interactive)

    @asynccontextmanager
    async def transport(self) -> AsyncIterator[tuple[Any, Any]]:
        async with (
            httpx2.AsyncClient(auth=self._auth, timeout=TIMEOUT) as http,
            streamable_http_client(self._url, http_client=http) as streams,
        ):
            yield streams

    def serves(self, link: str) -> bool:
        """Whether `link` is to this server. A link may name any address; the token goes to one."""
        ours, theirs = httpx2.URL(self._url), httpx2.URL(link)
        return (ours.scheme, ours.netloc) == (theirs.scheme, theirs.netloc)

    async def download(self, link: str) -> AsyncGenerator[bytes]:
        """The file at a link that this server `serves`, a piece at a time."""
        async with (
            httpx2.AsyncClient(auth=await self._auth_for_links(), timeout=TIMEOUT) as http,
            http.stream("GET", link) as response,
        ):
            if response.status_code != httpx2.codes.OK:
                raise HostError(f"The link gave HTTP {response.status_code}. Call the tool again.")
            async for piece in response.aiter_bytes():
                yield piece

    async def _auth_for_links(self) -> BearerAuth | None:
        if isinstance(self._auth, BearerAuth):
            return self._auth
        # The SDK adds its OAuth token to requests for the MCP endpoint only.
        signed_in = await self._auth.get_tokens()
        return BearerAuth(await self._auth.get_access_token()) if signed_in else None


def _bearer(variable: str) -> BearerAuth:
    if not (token := os.environ.get(variable, "").strip()):
        # Not named here, in case the user gave the token itself.
        raise HostError("--token-env takes the name of a variable, and that one is not set.")
    return BearerAuth(token)


def _oauth(url: str, interactive: bool) -> UserAuth:
    """The authorization code flow with PKCE, begun by the server's first 401 or 403."""
    # With no terminal to read the address from and no browser to open it, nobody could answer.
    handler = authorize_in_browser if interactive or _has_browser() else None
    app = OAuthApp("pkb", store=InMemoryOAuthStore(), authorization_handler=handler)
    return app.auth(url, user_id="local")


def _has_browser() -> bool:
    try:
        webbrowser.get()
    except webbrowser.Error:
        return False
    return True
