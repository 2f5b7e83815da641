"""Lesson 01: a first server, and what goes over the wire.

Write each answer between its two scissor lines. To be graded: nox -s lesson01
"""

import json
import logging
from collections.abc import MutableMapping
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

HANDSHAKE = "2025-11-25"
STATELESS = "2026-07-28"

log = logging.getLogger("pkb")


def build(notes: MutableMapping[str, str]) -> MCPServer:
    mcp = MCPServer("pkb")

    @mcp.tool()
    async def list_notes() -> list[str]:
        """List the ids of all the user's notes."""
        # --8<-- [start:list_notes]
        return sorted(notes)
        # --8<-- [end:list_notes]

    # --8<-- [start:read_note]
    @mcp.tool()
    async def read_note(note_id: str) -> str:
        """Read the whole text of one note. Take its id from list_notes."""
        if note_id not in notes:
            raise ToolError(f"There is no note {note_id!r}. Call list_notes to see the ids.")
        return notes[note_id]

    # --8<-- [end:read_note]

    @mcp.tool()
    async def append_note(note_id: str, text: str) -> str:
        """Add text to the end of a note, on a new line. Makes the note if there is none."""
        # --8<-- [start:append_note]
        old = notes.get(note_id, "")
        if old and not old.endswith("\n"):
            old += "\n"
        notes[note_id] = old + text
        log.info("Appended to %s", note_id)
        return f"appended: {note_id}"
        # --8<-- [end:append_note]

    return mcp


def call_by_hand(version: str, tool: str, arguments: dict[str, Any]) -> list[str]:
    """The lines that a client of this protocol version writes to a server, to call one tool."""
    # --8<-- [start:call_by_hand]
    call = {"name": tool, "arguments": arguments}
    messages: list[dict[str, Any]]
    if version == HANDSHAKE:
        client = {"name": "by-hand", "version": "1.0"}
        hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": client}
        messages = [
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": call},
        ]
    else:
        meta = {
            "io.modelcontextprotocol/protocolVersion": version,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        messages = [{"id": 1, "method": "tools/call", "params": {**call, "_meta": meta}}]
    return [json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages]
    # --8<-- [end:call_by_hand]
