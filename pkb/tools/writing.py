"""The tools that change notes."""

from mcp.server.mcpserver import Context, MCPServer
from pydantic import BaseModel

from pkb import asking
from pkb.notes.vault import Vault
from pkb.tools.calling import in_thread


class Title(BaseModel):
    title: str


async def save(vault: Vault, ctx: Context, body: str, title: str | None, question: str) -> str:
    if title is None:
        asking.require_elicitation(ctx, "Pass `title` instead.")
        answer = await asking.elicit(ctx, question, Title)
        if answer.action != "accept":
            return "write cancelled by user"
        title = answer.data.title
    return f"saved: {await in_thread(vault.create, title, body)}"


def register(mcp: MCPServer, vault: Vault) -> None:
    @mcp.tool()
    @asking.resumable
    async def write_note(body: str, ctx: Context, title: str | None = None) -> str:
        """Create a note. Without a title, the user is asked for one."""
        return await save(vault, ctx, body, title, "Pick a title for the new note.")
