"""The tools that find and read notes."""

from dataclasses import dataclass
from datetime import date
from sqlite3 import Connection
from typing import Annotated

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from pkb.notes import markdown, queries
from pkb.notes.note import fold
from pkb.notes.queries import Filters, Hit
from pkb.notes.vault import Vault
from pkb.tools.annotations import READS
from pkb.tools.calling import in_thread, indexed

Limit = Annotated[int, Field(ge=1, le=1000)]
Properties = Annotated[dict[str, str | int | float | bool], Field(max_length=50)]


@dataclass
class Found:
    hits: list[Hit]
    skipped_files: int


@dataclass
class Page:
    notes: list[str]
    total: int
    next_cursor: str | None
    skipped: list[str]


@dataclass
class Tags:
    tags: dict[str, int]
    total: int


@dataclass
class Text:
    id: str
    version: str
    text: str


@dataclass
class Links:
    outgoing: list[str]
    backlinks: list[str]
    broken: list[str]
    total_backlinks: int


def register(mcp: MCPServer, vault: Vault) -> None:
    @mcp.tool(annotations=READS)
    async def search_notes(
        query: str,
        ctx: Context,
        limit: Limit = 10,
        tag: str | None = None,
        folder: str | None = None,
        modified_after: date | None = None,
        modified_before: date | None = None,
        properties: Properties | None = None,
    ) -> Found:
        """Find the notes that hold all the words, "phrases" and prefix* of `query`, best first.

        An empty query gives the newest. `properties` are front-matter values to match.
        `modified_after` includes its day. list_notes names any files that had to be skipped.
        """
        wanted = {key: str(value) for key, value in (properties or {}).items()}
        filters = Filters(tag, folder, modified_after, modified_before, wanted)

        def search(db: Connection) -> Found:
            return Found(queries.search(db, query, filters, limit), len(queries.problems(db)))

        await indexed(vault, ctx)
        return await in_thread(vault.index.query, search)

    @mcp.tool(annotations=READS)
    async def list_notes(
        ctx: Context,
        tag: str | None = None,
        folder: str | None = None,
        cursor: str | None = None,
        limit: Limit = 100,
    ) -> Page:
        """List note ids in order, and files that cannot be read. Pass `next_cursor` for more."""
        filters = Filters(tag, folder)

        def page(db: Connection) -> Page:
            ids = queries.ids(db, filters, after=cursor or "", limit=limit + 1)
            return Page(
                notes=ids[:limit],
                total=queries.count(db, filters),
                next_cursor=ids[limit - 1] if len(ids) > limit else None,
                skipped=[] if cursor else queries.problems(db)[:1000],
            )

        await indexed(vault, ctx)
        return await in_thread(vault.index.query, page)

    @mcp.tool(annotations=READS)
    async def list_tags(ctx: Context, prefix: str = "", limit: Limit = 200) -> Tags:
        """List the tags in front matter and text, with their note counts, commonest first."""
        await indexed(vault, ctx)
        counts = await in_thread(vault.index.query, queries.tags)
        tags = [tag for tag in counts if tag.startswith(fold(prefix).lstrip("#"))]
        tags.sort(key=lambda tag: (-counts[tag], tag))
        return Tags({tag: counts[tag] for tag in tags[:limit]}, total=len(tags))

    @mcp.tool(annotations=READS)
    async def read_note(note_id: str, section: str | None = None, outline: bool = False) -> Text:
        """Read a note, the `section` under one heading, or the `outline` of its headings.

        Pass the `version` to a later change, which is then refused if the note has changed since.
        """
        if section and outline:
            raise ToolError("Ask for a section or for the outline, not both.")

        def read() -> Text:
            note = vault.read(note_id)
            text = markdown.section(note.text, section) if section else note.text
            return Text(note.id, note.version, markdown.outline(text) if outline else text)

        return await in_thread(read)

    @mcp.tool(annotations=READS)
    async def note_links(note_id: str, ctx: Context, limit: Limit = 100) -> Links:
        """List the notes that a note links to, up to `limit` that link to it, and broken links."""
        await indexed(vault, ctx)
        outgoing, backlinks, broken = await in_thread(vault.links, note_id)
        return Links(outgoing, backlinks[:limit], broken, total_backlinks=len(backlinks))
