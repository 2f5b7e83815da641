"""Both sides of a call: requests as they go over the wire, and a scripted client."""

from mcp import Client
from mcp.client.oauth import BearerAuth
from mcp.types import CreateMessageResult, ElicitResult, TextContent

STATELESS, HANDSHAKE = "2026-07-28", "2025-11-25"
ERAS = [STATELESS, HANDSHAKE]
ACCEPT = {"Accept": "application/json, text/event-stream"}
SUMMARY = "Plants like it warm."


def request_for(method, params=None, token=None):
    """The body and the headers of a stateless-era request."""
    params = params or {}
    meta = {
        "io.modelcontextprotocol/protocolVersion": STATELESS,
        "io.modelcontextprotocol/clientCapabilities": {"sampling": {}, "elicitation": {}},
    }
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {**params, "_meta": meta}}
    headers = {**ACCEPT, **bearer(token), "MCP-Protocol-Version": STATELESS, "Mcp-Method": method}
    if name := params.get("name") or params.get("uri"):
        headers["Mcp-Name"] = name
    return body, headers


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def open_session(http, url, token=None):
    """Shake hands, and return the headers that the session's requests need."""
    capabilities = {"sampling": {}, "elicitation": {}}
    client = {"name": "test", "version": "1"}
    params = {"protocolVersion": HANDSHAKE, "capabilities": capabilities, "clientInfo": client}
    headers = {**ACCEPT, **bearer(token)}
    hello = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}
    reply = http.post(url, json=hello, headers=headers).raise_for_status()
    headers |= {
        "Mcp-Session-Id": reply.headers["mcp-session-id"],
        "MCP-Protocol-Version": HANDSHAKE,
    }
    ready = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    http.post(url, json=ready, headers=headers).raise_for_status()
    return headers


def tool_call(tool, **arguments):
    """The body of a handshake-era call."""
    params = {"name": tool, "arguments": arguments}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


def answer_to(question, title):
    """What a client answers to a sampling or an elicitation request, in wire form."""
    if question["method"] == "elicitation/create":
        return {"action": "accept", "content": {"title": title}}
    return {"role": "assistant", "model": "scripted", "content": {"type": "text", "text": SUMMARY}}


def connect(server, era, token=None, *, title="Untitled", action="accept", **options):
    """The SDK's client, with a scripted model and a scripted person."""

    async def sample(context, params):
        return CreateMessageResult(role="assistant", model="m", content=TextContent(text=SUMMARY))

    async def elicit(context, params):
        return ElicitResult(action=action, content={"title": title} if action == "accept" else None)

    usual = {"sampling_callback": sample, "elicitation_callback": elicit}
    if token:
        usual["auth"] = BearerAuth(token)
    return Client(server, mode="auto" if era == STATELESS else "legacy", **usual | options)
