"""Lesson 01 with plain functions, a print to stderr, string ids and discovery."""

import json
import sys
from collections.abc import MutableMapping
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError


def build(store: MutableMapping[str, str]) -> MCPServer:
    app = MCPServer("mine")

    @app.tool(name="list_notes")
    def ids() -> list[str]:
        return sorted(store.keys())

    @app.tool(name="read_note", description="Fetch a note.")
    def fetch(note_id: str):  # type: ignore[no-untyped-def]
        try:
            return store[note_id]
        except KeyError:
            raise ToolError(f"{note_id}? Try list_notes.") from None

    @app.tool(name="append_note")
    def add(note_id: str, text: str) -> str:
        if store.get(note_id):
            store[note_id] = store[note_id].removesuffix("\n") + "\n" + text
        else:
            store[note_id] = text
        print("changed", note_id, file=sys.stderr)
        return "appended: " + note_id

    return app


def line(method: str, **rest: Any) -> str:
    message = dict(jsonrpc="2.0", method=method, **rest)
    return json.dumps(message, ensure_ascii=False, separators=(",", ":")) + "\n"


def call_by_hand(version: str, tool: str, arguments: dict[str, Any]) -> list[str]:
    me = {"name": "me", "version": "0"}
    params = {"name": tool, "arguments": arguments}
    if version < "2026":
        hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": me}
        opening = [
            line("initialize", id=0, params=hello),
            line("notifications/initialized", params={}),
        ]
    else:
        facts = {"protocolVersion": version, "clientCapabilities": {}, "clientInfo": me}
        params["_meta"] = {f"io.modelcontextprotocol/{key}": facts[key] for key in facts}
        opening = [line("server/discover", id="who", params={"_meta": params["_meta"]})]
    return [*opening, line("tools/call", id="call", params=params)]
