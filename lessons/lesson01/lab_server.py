"""Lesson 01's lab: a whole MCP server. It speaks on its standard input and output."""

# --8<-- [start:server]
import logging

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

NOTES = {
    "starter": "Feed the starter the night before.",
    "oven": "Heat the oven for an hour before you bake.",
}

log = logging.getLogger("finder")
mcp = MCPServer("finder", version="1.0", instructions="Finds words in the user's notes.")


@mcp.tool()
async def find_word(word: str) -> list[str]:
    """Give the ids of the notes that hold a word."""
    if not word.strip():
        raise ToolError("The word is blank. Give one to look for.")
    log.info("Searching %d notes", len(NOTES))
    return [note_id for note_id, text in NOTES.items() if word in text]


if __name__ == "__main__":
    mcp.run()
# --8<-- [end:server]
