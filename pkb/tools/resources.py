"""Notes as resources: a template to read them by, a paged list, and completion of ids."""

import base64
from urllib.parse import quote

from mcp import MCPError, types
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ResourceError, ResourceNotFoundError

from pkb.notes import queries
from pkb.notes.errors import NoteError, UnknownNote
from pkb.notes.vault import Vault
from pkb.tools.calling import in_thread, indexed

PAGE_SIZE = 200
MARKDOWN = "text/markdown"


def uri_of(note_id: str) -> str:
    return f"note:///{quote(note_id, errors='replace')}"


def register(mcp: MCPServer, vault: Vault) -> None:
    @mcp.resource("note:///{+note_id}", mime_type=MARKDOWN)
    def note(note_id: str) -> str:
        """A note, by its path in the folder without .md."""
        try:
            return vault.read(note_id).text
        except UnknownNote as error:
            raise ResourceNotFoundError(str(error)) from None
        except NoteError as error:
            raise ResourceError(str(error)) from None

    @mcp.completion()  # type: ignore[no-untyped-call, untyped-decorator]
    async def complete(
        ref: object, argument: types.CompletionArgument, context: object
    ) -> types.Completion | None:
        if argument.name != "note_id":
            return None
        await indexed(vault)
        ids = await in_thread(vault.index.query, queries.ids_holding, argument.value)
        return types.Completion(values=ids[:100], total=len(ids), has_more=len(ids) > 100)

    async def list_in_pages(ctx: ServerRequestContext, call_next: CallNext) -> HandlerResult:
        """`MCPServer` lists fixed resources, all at once, so the notes are added on the way out."""
        result = await call_next(ctx)
        if ctx.method != "resources/list" or not isinstance(result, dict):
            return result
        after = _id_in((ctx.params or {}).get("cursor") or "")
        await indexed(vault)
        ids = await in_thread(
            vault.index.query, queries.ids, queries.Filters(), after=after, limit=PAGE_SIZE + 1
        )
        page = [{"uri": uri_of(each), "name": each, "mimeType": MARKDOWN} for each in ids]
        result["resources"] = ([] if after else result["resources"]) + page[:PAGE_SIZE]
        if len(ids) > PAGE_SIZE:
            result["nextCursor"] = base64.b16encode(ids[PAGE_SIZE - 1].encode()).decode()
        return result

    mcp.middleware.append(list_in_pages)


def _id_in(cursor: str) -> str:
    """A cursor is the last id of its page, so notes that come and go shift nothing."""
    try:
        return base64.b16decode(cursor).decode()
    except ValueError:
        raise MCPError(types.INVALID_PARAMS, "Unknown cursor. List from the start.") from None
