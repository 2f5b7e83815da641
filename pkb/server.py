"""The MCP server for a vault."""

from typing import Any
from urllib.parse import quote

from mcp.server.mcpserver import MCPServer
from mcp.types import Resource

from pkb.notes.vault import Vault
from pkb.tools import summaries, writing
from pkb.tools.calling import in_thread
from pkb.tools.sampling import Model


def build(
    vault: Vault, *, read_only: bool = False, model: Model | None = None, **options: Any
) -> MCPServer:
    """Make the server. `model` answers when the client cannot sample; `options` go to the SDK."""

    class Server(MCPServer):
        async def list_resources(self) -> list[Resource]:
            return [
                Resource(uri=f"note:///{quote(each)}", name=each, mime_type="text/markdown")
                for each in vault.select()
            ]

    mcp = Server("pkb", **options)

    @mcp.tool()
    async def list_notes() -> dict[str, Any]:
        """List the notes."""
        ids = await in_thread(vault.select)
        return {"notes": ids, "total": len(ids)}

    @mcp.tool()
    async def read_note(note_id: str) -> dict[str, str]:
        """Read a note."""
        note = await in_thread(vault.read, note_id)
        return {"id": note.id, "text": note.text}

    @mcp.resource("note:///{+note_id}", mime_type="text/markdown")
    def note(note_id: str) -> str:
        """A note."""
        return vault.read(note_id).text

    @mcp.prompt()
    def review_note(note_id: str) -> str:
        """Review a note."""
        return f"Review this note.\n\n{vault.read(note_id).text}"

    summaries.register(mcp, vault, model, read_only=read_only)
    if not read_only:
        writing.register(mcp, vault)
    return mcp
