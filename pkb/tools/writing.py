"""The tools that change notes. `--read-only` leaves them out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from pydantic import Field

from pkb import asking
from pkb.notes import edits, queries
from pkb.notes import properties as front_matter
from pkb.notes.vault import Vault
from pkb.tools.annotations import ADDS, ALTERS
from pkb.tools.calling import in_thread, indexed
from pkb.tools.saving import save


@dataclass
class Edited:
    id: str
    version: str


@dataclass
class Moved:
    id: str
    relinked_notes: int
    skipped: list[str]


def register(mcp: MCPServer, vault: Vault) -> None:
    async def edit(note_id: str, change: Callable[[str], str], version: str | None) -> Edited:
        note = await in_thread(vault.edit, note_id, change, version)
        return Edited(note.id, note.version)

    @mcp.tool(annotations=ADDS)
    @asking.resumable
    async def write_note(body: str, ctx: Context, title: str | None = None) -> str:
        """Create a note, never over another. `title` may be folder/name; omit it to ask."""
        return await save(vault, ctx, body, title, "Pick a title for the new note.")

    @mcp.tool(annotations=ADDS)
    async def append_note(note_id: str, text: str, version: str | None = None) -> Edited:
        """Add lines to the end of a note."""
        return await edit(note_id, lambda old: edits.append(old, text), version)

    @mcp.tool(annotations=ALTERS)
    async def edit_note(
        note_id: str, find: str, replace: str, version: str | None = None
    ) -> Edited:
        """Replace the exact text `find`, which must be in the note once."""
        return await edit(note_id, lambda old: edits.replace_once(old, find, replace), version)

    @mcp.tool(annotations=ALTERS)
    async def set_properties(
        note_id: str,
        properties: Annotated[dict[str, Any], Field(max_length=200)],
        version: str | None = None,
    ) -> Edited:
        """Set front-matter properties, and leave the others as they are. null removes one."""
        return await edit(
            note_id, lambda old: front_matter.set_properties(old, properties), version
        )

    @mcp.tool(annotations=ALTERS)
    async def move_note(note_id: str, to: str, ctx: Context) -> Moved:
        """Move a note to the id `to`, or into a `folder/`. Links follow, but in `skipped` files."""
        await indexed(vault, ctx)
        new_id, relinked = await in_thread(vault.move, note_id, to)
        return Moved(new_id, len(relinked), await in_thread(vault.index.query, queries.problems))

    @mcp.tool(annotations=ALTERS)
    async def delete_note(note_id: str, version: str | None = None) -> str:
        """Delete a note. undo brings it back, however much later."""
        return f"deleted: {await in_thread(vault.delete, note_id, version)}"

    @mcp.tool(annotations=ALTERS)
    async def undo(note_id: str | None = None) -> str:
        """Take back the last change, or the last to `note_id`. Never discards a later edit."""
        return f"undone: {await in_thread(vault.undo, note_id)}"
