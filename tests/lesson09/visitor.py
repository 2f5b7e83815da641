"""A client of the student's app, which sees HTTP statuses as well as MCP replies."""

import re
from contextlib import asynccontextmanager

from mcp.client.streamable_http import streamable_http_client

from grader.checking import expect, http
from pkb.host.wire import HANDSHAKE
from tests.lesson09 import drivers

READ, WRITE, EXPORT = "notes:read", "notes:write", "notes:export"


class Visitor:
    def __init__(self, homework, made, web, issued):
        self.web = web
        self.url = str(web.base_url.join("/mcp"))
        self.response = None  # To the latest POST.
        self._homework, self._made, self._issued = homework, made, issued
        web.event_hooks["response"].append(self._note)

    async def _note(self, response):
        if response.request.method == "POST":
            self.response = response

    def show(self, token):
        """Send this token from now on."""
        self.web.headers["Authorization"] = f"Bearer {token}"

    def sign_in(self, *scopes):
        token = self._made.id()
        self._issued[token] = list(scopes)
        self.show(token)
        return token

    async def knock(self, **headers):
        """Send the message that opens a connection in this era, and return the HTTP status."""
        era, client = self._homework.era, {"name": "grader", "version": "1"}
        if era == HANDSHAKE:
            method = "initialize"
            params = {"protocolVersion": era, "capabilities": {}, "clientInfo": client}
        else:
            method = "server/discover"
            meta = {"protocolVersion": era, "clientCapabilities": {}, "clientInfo": client}
            params = {"_meta": {f"io.modelcontextprotocol/{k}": v for k, v in meta.items()}}
            headers |= {"MCP-Protocol-Version": era, "Mcp-Method": method}
        return await self.post(method, params, **headers)

    async def post(self, method, params, **headers):
        """Send a request as it is, valid or not, and return the HTTP status."""
        headers["Accept"] = "application/json, text/event-stream"
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return (await self.web.post(self.url, json=message, headers=headers)).status_code

    @asynccontextmanager
    async def client(self):
        transport = streamable_http_client(self.url, http_client=self.web, terminate_on_close=False)
        async with self._homework.client(transport) as client:
            yield client

    def expect_challenge(self, response, scopes):
        """A 403 must tell the client all that it needs to step up."""
        header = response.headers.get("WWW-Authenticate", "")
        found = parameters(response)
        expect(
            header.startswith("Bearer ") and found.get("error") == "insufficient_scope",
            f"The 403 should have a challenge with the error insufficient_scope; its "
            f"WWW-Authenticate header was {header!r}.",
        )
        expect(
            sorted(found.get("scope", "").split(" ")) == sorted(scopes),
            f"The challenge should name all that the request needs, {' and '.join(scopes)}, with "
            f"spaces between; its scope was {found.get('scope')!r}.",
        )
        self.expect_way_to_sign_in(response)

    def expect_way_to_sign_in(self, response):
        wanted = str(self.web.base_url.join("/.well-known/oauth-protected-resource/mcp"))
        found = parameters(response).get("resource_metadata")
        expect(
            found == wanted,
            f"The {response.status_code} should give resource_metadata as {wanted}, not {found}.",
            why="That document is how a client finds out where to sign in.",
        )


def parameters(response):
    return dict(re.findall(r'(\w+)="([^"]*)"', response.headers.get("WWW-Authenticate", "")))


@asynccontextmanager
async def visit(homework, made, notes, **options):
    """Serve the student's app, with tokens that `Visitor.sign_in` hands out."""
    issued = {}

    async def verify(token):
        return issued.get(token)

    async with http.serve(homework, drivers.serve, notes, verify, **options) as web:
        yield Visitor(homework, made, web, issued)
