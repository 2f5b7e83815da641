"""Lesson 03: notes as resources, with completion and change notifications.

Write each answer between its two scissor lines. To be graded: nox -s lesson03
"""

from collections.abc import MutableMapping
from typing import Any
from urllib.parse import quote

from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ResourceNotFoundError
from mcp.types import (
    Completion,
    CompletionArgument,
    CompletionContext,
    PromptReference,
    Resource,
    ResourceTemplateReference,
)

NOTE_TEMPLATE = "note:///{+note_id}"
MARKDOWN = "text/markdown"


def uri_of(note_id: str) -> str:
    return f"note:///{quote(note_id)}"


def build(notes: MutableMapping[str, str]) -> MCPServer:
    class NoteServer(MCPServer):
        async def list_resources(self) -> list[Resource]:
            # --8<-- [start:listing]
            registered = await super().list_resources()
            return registered + [
                Resource(
                    uri=uri_of(note_id), name=note_id, mime_type=MARKDOWN, size=len(text.encode())
                )
                for note_id, text in sorted(notes.items())
            ]
            # --8<-- [end:listing]

    mcp = NoteServer("pkb", middleware=[promise_list_changes])

    @mcp.resource("pkb://stats", mime_type="text/plain")
    async def stats() -> str:
        """How large the knowledge base is."""
        return f"{len(notes)} notes"

    # --8<-- [start:note_template]
    @mcp.resource(NOTE_TEMPLATE, mime_type=MARKDOWN)
    async def note(note_id: str) -> str:
        """The text of one note."""
        if note_id not in notes:
            raise ResourceNotFoundError(f"There is no note {note_id!r}.")
        return notes[note_id]

    # --8<-- [end:note_template]

    @mcp.completion()  # type: ignore[no-untyped-call, untyped-decorator]
    async def complete(
        ref: ResourceTemplateReference | PromptReference,
        argument: CompletionArgument,
        context: CompletionContext | None,
    ) -> Completion | None:
        # --8<-- [start:completion]
        is_note = isinstance(ref, ResourceTemplateReference) and ref.uri == NOTE_TEMPLATE
        if not is_note or argument.name != "note_id":
            return None
        typed = argument.value.casefold()
        matches = [note_id for note_id in sorted(notes) if typed in note_id.casefold()]
        matches.sort(key=lambda note_id: not note_id.casefold().startswith(typed))
        return Completion(values=matches)
        # --8<-- [end:completion]

    @mcp.tool()
    async def save_note(note_id: str, text: str, ctx: Context) -> str:
        """Store a note's whole text, in place of any that it had."""
        before = notes.get(note_id)
        notes[note_id] = text
        await announce(ctx, note_id, before, text)
        return f"saved: {note_id}"

    @mcp.tool()
    async def delete_note(note_id: str, ctx: Context) -> str:
        """Delete a note, if it is there."""
        before = notes.pop(note_id, None)
        await announce(ctx, note_id, before, None)
        return f"gone: {note_id}"

    return mcp


async def announce(ctx: Context, note_id: str, before: str | None, after: str | None) -> None:
    """Tell clients that a note's text went from `before` to `after`. None means no note."""
    # --8<-- [start:announce]
    if before == after:
        return
    await ctx.notify_resource_updated(uri_of(note_id))
    if before is None or after is None:
        await ctx.notify_resources_changed()  # For listeners, in the stateless era.
        await ctx.session.send_resource_list_changed()  # For the caller, in the handshake era.
    # --8<-- [end:announce]


async def promise_list_changes(
    ctx: ServerRequestContext[Any], call_next: CallNext
) -> HandlerResult:
    """Say in the handshake that list_changed will be sent. MCPServer has no setting for that."""
    result = await call_next(ctx)
    if ctx.method == "initialize" and isinstance(result, dict):
        result["capabilities"]["resources"]["listChanged"] = True
    return result
