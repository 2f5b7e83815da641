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
        raise NotImplementedError("list_notes")
        # --8<-- [end:list_notes]

    # --8<-- [start:read_note]
    # Write the whole tool here: decorator, signature, docstring and body.
    # --8<-- [end:read_note]

    @mcp.tool()
    async def append_note(note_id: str, text: str) -> str:
        """Add text to the end of a note, on a new line. Makes the note if there is none."""
        # --8<-- [start:append_note]
        raise NotImplementedError("append_note")
        # --8<-- [end:append_note]

    return mcp


def call_by_hand(version: str, tool: str, arguments: dict[str, Any]) -> list[str]:
    """The lines that a client of this protocol version writes to a server, to call one tool."""
    # --8<-- [start:call_by_hand]
    raise NotImplementedError("call_by_hand")
    # --8<-- [end:call_by_hand]
