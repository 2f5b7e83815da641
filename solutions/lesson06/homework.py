"""Lesson 06: answers that stay small, and long calls that report and can be stopped.

Write each answer between its two scissor lines. To be graded: nox -s lesson06
"""

import base64
import math
import re
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Annotated, Protocol

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field

SNIPPET_LENGTH = 100  # Characters.
PAGE_SIZE = 20
MAX_REPORTS = 20  # Progress notifications in one call.
UNLOCK_SECONDS = 5  # How long to wait for a clean-up that cannot be cancelled.

# Adds one note to a slow search service: `await index(note_id, text)`.
Index = Callable[[str, str], Awaitable[None]]


class Inbox(Protocol):
    """Notes that wait on another machine. Any of these may raise a ToolError."""

    async def lock(self) -> list[str]:
        """Keep everybody else out, and return the ids of the notes that wait."""

    async def fetch(self, note_id: str) -> str:
        """Return the text of one of them."""

    async def unlock(self) -> None:
        """Let the others in again."""


class Hit(BaseModel):
    id: str
    snippet: str


class Found(BaseModel):
    hits: list[Hit]
    total: int = Field(description="How many notes match, counting those left out")


class Page(BaseModel):
    ids: list[str]
    next_cursor: str | None = Field(description="Pass it back for more; null on the last page")


def to_cursor(position: str) -> str:
    """Wrap a position, so that no caller is tempted to make one up."""
    return base64.b64encode(f"at:{position}".encode()).decode()


def from_cursor(cursor: str) -> str:
    """Unwrap a position. Raises ValueError for text that `to_cursor` could not have made."""
    text = base64.b64decode(cursor, validate=True).decode()
    if not text.startswith("at:"):
        raise ValueError("not a cursor")
    return text.removeprefix("at:")


def build(notes: MutableMapping[str, str], *, index: Index, inbox: Inbox) -> MCPServer:
    mcp = MCPServer("pkb")

    @mcp.tool()
    async def search_notes(query: str, limit: Annotated[int, Field(ge=1, le=50)] = 10) -> Found:
        """Find the notes that hold every word of the query, best first."""
        # --8<-- [start:search_notes]
        words = [re.compile(re.escape(word), re.IGNORECASE) for word in query.split()]
        if not words:
            raise ToolError("The query is blank. Give one word or more.")
        ranked = []
        for note_id, text in notes.items():
            places = [[match.start() for match in word.finditer(text)] for word in words]
            if all(places):
                start = max(0, places[0][0] - SNIPPET_LENGTH // 4)
                snippet = text[start : start + SNIPPET_LENGTH]
                ranked.append((-sum(map(len, places)), note_id, snippet))
        hits = [Hit(id=note_id, snippet=snippet) for _, note_id, snippet in sorted(ranked)[:limit]]
        return Found(hits=hits, total=len(ranked))
        # --8<-- [end:search_notes]

    @mcp.tool()
    async def list_notes(cursor: str | None = None) -> Page:
        """List the ids of the notes, a page at a time."""
        # --8<-- [start:list_notes]
        ids = sorted(notes)
        if cursor is not None:
            try:
                last_seen = from_cursor(cursor)
            except ValueError:
                raise ToolError("That cursor is not valid. Leave it out to start again.") from None
            ids = [note_id for note_id in ids if note_id > last_seen]
        page = ids[:PAGE_SIZE]
        return Page(ids=page, next_cursor=to_cursor(page[-1]) if len(ids) > PAGE_SIZE else None)
        # --8<-- [end:list_notes]

    @mcp.tool()
    async def reindex(ctx: Context) -> str:
        """Send every note to the search service. This can take minutes."""
        # --8<-- [start:reindex]
        job = dict(notes)  # A copy, since other calls may change the notes at any await.
        step = math.ceil(len(job) / MAX_REPORTS)
        for done, (note_id, text) in enumerate(job.items(), start=1):
            await index(note_id, text)
            if done % step == 0 or done == len(job):
                await ctx.report_progress(done, len(job))
        return f"indexed: {len(job)}"
        # --8<-- [end:reindex]

    @mcp.tool()
    async def import_notes() -> str:
        """Copy in all the notes that wait in the inbox, or none. Never replaces a note."""
        # --8<-- [start:import_notes]
        waiting = await inbox.lock()
        try:
            fetched = {note_id: await inbox.fetch(note_id) for note_id in waiting}
            # There is no await in these two lines, so nothing can come between them.
            new = {note_id: text for note_id, text in fetched.items() if note_id not in notes}
            notes.update(new)
        finally:
            with anyio.move_on_after(UNLOCK_SECONDS, shield=True):
                await inbox.unlock()
        return f"imported: {len(new)}"
        # --8<-- [end:import_notes]

    return mcp
