"""The tools that need a model."""

from typing import Any

from mcp import MCPError
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import INVALID_PARAMS
from opentelemetry import metrics

from pkb import asking
from pkb.notes.errors import UnknownNote
from pkb.notes.vault import Vault
from pkb.tools.calling import in_thread
from pkb.tools.sampling import Model, ask_model
from pkb.tools.writing import save

MAX_NOTES = 5
MIN_CHARACTERS = 80

meter = metrics.get_meter("pkb")
short_circuits = meter.create_counter("pkb.short_circuits")
cap_refusals = meter.create_counter("pkb.cap_refusals")


def register(mcp: MCPServer, vault: Vault, model: Model | None, *, read_only: bool) -> None:
    async def summary_of(note_id: str, ctx: Context) -> str:
        try:
            body = vault.read(note_id).body
        except UnknownNote as error:
            raise MCPError(INVALID_PARAMS, str(error)) from None
        if len(body) < MIN_CHARACTERS:
            short_circuits.add(1)
            return f"{body}\n\n(Note too short to summarize.)"
        reply = await ask_model(ctx, model, body, system="Summarize the note.", max_tokens=300)
        return asking.text_of(reply)

    @mcp.tool()
    @asking.resumable
    async def summarize(note_id: str, ctx: Context) -> str:
        """Summarize one note."""
        return await summary_of(note_id, ctx)

    @mcp.tool()
    @asking.resumable
    async def summarize_all(
        ctx: Context, tag: str | None = None, folder: str | None = None, query: str | None = None
    ) -> dict[str, str]:
        """Summarize up to 5 notes."""
        ids = await in_thread(vault.select, tag=tag, folder=folder, query=query)
        if len(ids) > MAX_NOTES:
            cap_refusals.add(1)
            raise MCPError(INVALID_PARAMS, f"summarize_all refuses {len(ids)} notes (cap 5).")
        return {note_id: await summary_of(note_id, ctx) for note_id in ids}

    @mcp.tool()
    @asking.resumable
    async def compose_resource_brief(
        uri: str, content: str, mime_type: str, name: str, ctx: Context
    ) -> dict[str, Any]:
        """Write a two-sentence brief from a resource that the client has read."""
        prompt = f"Resource URI: {uri}\nName: {name}\nMIME type: {mime_type}\nContent:\n{content}"
        reply = await ask_model(ctx, model, prompt, system="Use only this.", max_tokens=200)
        return {
            "ok": True,
            "workflow": "resource_to_sampling",
            "resourceUri": uri,
            "resourceName": name,
            "mimeType": mime_type,
            "sampling": {"model": reply.model, "role": reply.role, "text": asking.text_of(reply)},
        }

    if read_only:
        return

    @mcp.tool()
    @asking.resumable
    async def summarize_and_save(note_id: str, ctx: Context, title: str | None = None) -> str:
        """Summarize a note, show the user the summary, and save it under a title they choose."""
        if title is None:
            asking.require_elicitation(ctx, "Pass `title` instead.")
        summary = await summary_of(note_id, ctx)
        return await save(vault, ctx, summary, title, f"{summary}\n\nSave it under which title?")
