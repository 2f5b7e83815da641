"""Which scopes each request needs. What is not listed here is denied."""

from collections.abc import Mapping
from typing import Any

from mcp import MCPError
from mcp.server import CallNext, HandlerResult, ServerRequestContext
from mcp.types import INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND

READ, WRITE, EXPORT = "notes:read", "notes:write", "notes:export"

MEANINGS = {
    READ: "Read and search all your notes",
    WRITE: "Create, change, move and delete notes",
    EXPORT: "Download all your notes as a zip",
}

TOOLS = {
    "search_notes": {READ},
    "list_notes": {READ},
    "list_tags": {READ},
    "read_note": {READ},
    "note_links": {READ},
    "summarize": {READ},
    "summarize_all": {READ},
    "compose_resource_brief": {READ},
    "write_note": {WRITE},
    # These tell the caller about notes that exist, if only by suggesting ids, so they read too.
    "summarize_and_save": {READ, WRITE},
    "append_note": {READ, WRITE},
    "edit_note": {READ, WRITE},
    "set_properties": {READ, WRITE},
    "move_note": {READ, WRITE},
    "delete_note": {READ, WRITE},
    "undo": {READ, WRITE},
    "export_notes": {EXPORT},
}
PROMPTS = {"review_note": {READ}, "ask_notes": {READ}, "weekly_review": {READ}}
URI_SCHEMES = {"note": {READ}}
METHODS: dict[str, set[str]] = {
    # These describe the server, not the notes, so any token of ours will do.
    "initialize": set(),
    "server/discover": set(),
    "ping": set(),
    "tools/list": set(),
    "prompts/list": set(),
    "resources/templates/list": set(),
    "resources/list": {READ},
    "resources/subscribe": {READ},
    "resources/unsubscribe": {READ},
    "subscriptions/listen": {READ},
}


def usual_scopes(*, read_only: bool) -> list[str]:
    """What a client is told to ask for at first. It asks for the export when it comes to one."""
    return [READ] if read_only else [READ, WRITE]


def scopes_for(method: str, params: Mapping[str, Any]) -> set[str]:
    """The scopes that a request needs. Raises the error to reply with, if none is assigned."""
    match method, params:
        case "tools/call", _:
            return assigned(TOOLS, "tool", params.get("name"))
        case ("prompts/get", {"name": name}) | (
            "completion/complete",
            {"ref": {"type": "ref/prompt", "name": name}},
        ):
            return assigned(PROMPTS, "prompt", name)
        case ("resources/read", {"uri": uri}) | ("completion/complete", {"ref": {"uri": uri}}):
            return assigned(URI_SCHEMES, "URI scheme", str(uri).partition(":")[0], {"uri": uri})
        case "prompts/get" | "resources/read" | "completion/complete", _:
            raise MCPError(INVALID_PARAMS, f"{method} must name a prompt or a resource.")
    if method not in METHODS:
        raise MCPError(METHOD_NOT_FOUND, "Method not found", method)
    return METHODS[method]


def assigned(table: dict[str, set[str]], kind: str, name: object, data: object = None) -> set[str]:
    if not isinstance(name, str) or name not in table:
        message = f"Unknown {kind}: {name}. If it is new, give it a scope in pkb/web/scopes.py."
        raise MCPError(INVALID_PARAMS, message, data)
    return table[name]


async def enforce_scopes(ctx: ServerRequestContext, call_next: CallNext) -> HandlerResult:
    """MCP middleware: the last word, on the request as the SDK understood it.

    `guard.RequireScopes` has looked already, because only HTTP can send the 403 that makes a client
    ask for more. Nothing would help a request with no scope assigned, so that one ends here.
    """
    if ctx.request_id is not None:
        held = set(ctx.request.user.scopes) if ctx.request else set()
        if missing := scopes_for(ctx.method, ctx.params or {}) - held:
            raise MCPError(INVALID_REQUEST, f"This needs the scope {' '.join(sorted(missing))}.")
    return await call_next(ctx)
