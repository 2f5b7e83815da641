"""`export_notes`: the tool writes a zip to disk, and replies with a link to it."""

import os
import secrets
import sqlite3
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated
from zipfile import ZIP_DEFLATED, ZipFile

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ResourceLink, TextContent
from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response

from pkb.notes.errors import NoteError
from pkb.notes.folder import Folder
from pkb.notes.queries import Filters
from pkb.notes.vault import Vault
from pkb.tools.annotations import READS
from pkb.tools.calling import in_thread
from pkb.web.settings import Settings

BATCH = 250  # Notes between two reports of progress, and between two chances to cancel.
KEEP_SECONDS = 60 * 60
KEEP_ZIPS = 10
MAX_NAMED = 20


class Export(BaseModel):
    url: str = Field(description="GET it within an hour, with a token that has notes:export.")
    notes: int
    bytes: int
    skipped: int = Field(description="Files that are unreadable, are links, or vanished meanwhile.")
    first_skipped: list[str]


def register(mcp: MCPServer, vault: Vault, settings: Settings) -> None:
    @mcp.tool(annotations=READS)
    async def export_notes(
        ctx: Context, tag: str | None = None, folder: str | None = None
    ) -> Annotated[CallToolResult, Export]:
        """Pack all notes, or those with a tag or in a folder, into a zip. Returns a link to it."""
        await wait_for_index(vault, ctx)
        files = await in_thread(vault.index.query, chosen_files, Filters(tag, folder))
        if not files:
            raise ToolError("No note matches. `list_tags` and `list_notes` show what there is.")
        path = settings.folder / f"{secrets.token_hex(16)}.zip"
        try:
            skipped = await write_zip(path, Folder(vault.root), files, ctx)
        except OSError as error:
            advice = "Make room on the server, or export one folder at a time."
            raise ToolError(f"The zip could not be written ({error.strerror}). {advice}") from None
        assert ctx.request_context.request, "This tool is offered over HTTP only."
        export = Export(
            url=f"{settings.url_for(ctx.request_context.request)}/exports/{path.name}",
            notes=len(files) - len(skipped),
            bytes=path.stat().st_size,
            skipped=len(skipped),
            first_skipped=skipped[:MAX_NAMED],
        )
        remove_old(settings.folder)
        return reply_with(export)


async def wait_for_index(vault: Vault, ctx: Context) -> None:
    """Progress may never fall, and will count the notes packed. So this part stays below 1."""
    reported = 0.0
    while progress := vault.index.progress:
        done, total = progress
        if total and done / total > reported:
            reported = done / total
            await ctx.report_progress(reported, None, "Indexing the notes")
        await anyio.sleep(0.05)


def chosen_files(db: sqlite3.Connection, filters: Filters) -> list[str]:
    """Unlike a search, this keeps notes with a problem: one that is not UTF-8 is still yours."""
    where, values = filters.sql()
    notes = "SELECT number, file, folded_id, NULL AS problem FROM notes"
    rows = db.execute(f"SELECT file FROM ({notes}) WHERE {where} ORDER BY file", values)
    return [file for (file,) in rows]


async def write_zip(path: Path, folder: Folder, files: list[str], ctx: Context) -> list[str]:
    """Returns the files that were left out. If it fails or is cancelled, it leaves nothing."""
    partial = path.with_suffix(".partial")
    skipped: list[str] = []
    try:
        with ZipFile(partial, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
            for start in range(0, len(files), BATCH):
                batch = files[start : start + BATCH]
                skipped += await in_thread(add_files, archive, folder, batch)
                await ctx.report_progress(start + len(batch), len(files))
            await in_thread(archive.close)  # This writes an entry for each note, which takes time.
        partial.rename(path)
    finally:
        partial.unlink(missing_ok=True)
    return skipped


def add_files(archive: ZipFile, folder: Folder, files: list[str]) -> list[str]:
    skipped = []
    for file in files:
        try:
            path = folder.path(file)
            if os.path.isfile(path):  # Opening a pipe would wait for ever.
                archive.write(path, file)  # Bytes, not text: line ends and marks must survive.
                continue
        except (NoteError, FileNotFoundError, PermissionError):
            pass  # Any other OSError, such as a full disk, spoils the whole zip.
        skipped.append(file)
    return skipped


def reply_with(export: Export) -> CallToolResult:
    link = ResourceLink(
        name="notes.zip", uri=export.url, mime_type="application/zip", size=export.bytes
    )
    text = TextContent(text=export.model_dump_json())
    return CallToolResult(content=[text, link], structured_content=export.model_dump())


def remove_old(folder: Path) -> None:
    """Each zip is a copy of the notes, so keep few, and not for long."""
    with suppress(OSError):  # Another worker got there first, or Windows is still sending the file.
        newest_first = sorted(folder.glob("*.zip"), key=lambda path: -path.stat().st_mtime)
        for rank, path in enumerate(newest_first):
            if rank >= KEEP_ZIPS or is_old(path):
                path.unlink()


def is_old(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > KEEP_SECONDS


async def download(folder: Path, request: Request) -> Response:
    # Looked up among the zips that exist, so that no name can lead anywhere else.
    zips = {path.name: path for path in folder.glob("*.zip")}
    path = zips.get(request.path_params["name"])
    if path is None or is_old(path):
        return PlainTextResponse("This export is gone. Call export_notes for a new one.", 404)
    headers = {"Cache-Control": "no-store"}
    return FileResponse(path, media_type="application/zip", filename="notes.zip", headers=headers)
