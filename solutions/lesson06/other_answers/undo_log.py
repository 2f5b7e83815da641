"""Lesson 06 with no regular expressions, a cursor that looks ahead, and an import that undoes."""

import asyncio
import bisect
from collections.abc import MutableMapping
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError


def build(store: MutableMapping[str, str], index: Any, inbox: Any) -> MCPServer:
    app = MCPServer("my-notes")

    @app.tool()
    def search_notes(query: str, limit: int = 10) -> dict[str, Any]:
        if query.strip() == "":
            raise ToolError("Empty query. Search for what?")
        terms = query.lower().split()
        keys = [key for key in sorted(store) if all(t in store[key].lower() for t in terms)]
        keys.sort(key=lambda key: sum(map(store[key].lower().count, terms)), reverse=True)
        hits = []
        for key in keys[:limit]:
            at = store[key].lower().index(terms[0])
            hits.append({"id": key, "snippet": store[key][max(at - 30, 0) : at + 40]})
        return {"hits": hits, "total": len(keys)}

    @app.tool()
    def list_notes(cursor: str = "from=") -> dict[str, Any]:
        if not cursor.startswith("from="):
            raise ToolError("Cursors come from list_notes only.")
        keys = sorted(store)
        keys = keys[bisect.bisect_left(keys, cursor[5:]) :]
        return {"ids": keys[:20], "next_cursor": f"from={keys[20]}" if keys[20:] else None}

    @app.tool()
    async def reindex(context: Context) -> str:
        items = sorted(store.items())
        size = len(items)
        marks = {size * part // 20 for part in range(1, 21)}
        await context.report_progress(0, size, "starting")
        for number, item in enumerate(items):
            await index(*item)
            if number + 1 in marks:
                await context.report_progress(number + 1, total=size, message=item[0])
        return f"indexed: {size}"

    @app.tool()
    async def import_notes() -> str:
        keys, added = await inbox.lock(), []
        try:
            for key in keys:
                if key not in store:
                    text = await inbox.fetch(key)
                    if store.setdefault(key, text) is text:
                        added.append(key)
        except BaseException:
            for key in added:
                del store[key]
            raise
        finally:
            await asyncio.shield(inbox.unlock())
        return f"imported: {len(added)}"

    return app
