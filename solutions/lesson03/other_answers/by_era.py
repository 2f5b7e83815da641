"""Lesson 03 with a test of the era, its own cut to a hundred, and the SDK's URI templates."""

from collections.abc import MutableMapping
from typing import Any

from mcp import MCPError
from mcp.server.mcpserver import Context, MCPServer
from mcp.shared.uri_template import UriTemplate
from mcp.types import Completion, Resource

PATTERN = "note:///{+note_id}"


def address(key: str) -> str:
    return "note:///" + UriTemplate.parse("{key}").expand({"key": key}).replace("%2F", "/")


class Mine(MCPServer):
    store: MutableMapping[str, str]

    async def list_resources(self) -> list[Resource]:
        found = await super().list_resources()
        for key in sorted(self.store):
            size = len(bytes(self.store[key], "utf-8"))
            found.append(
                Resource(
                    uri=address(key), name=key, title=key, size=size, mime_type="text/markdown"
                )
            )
        return found


async def promise(ctx: Any, call_next: Any) -> Any:
    result = await call_next(ctx)
    if ctx.method == "initialize":
        result["capabilities"]["resources"] = {"listChanged": True}
    return result


def build(store: MutableMapping[str, str]) -> MCPServer:
    app = Mine("mine", middleware=[promise])
    app.store = store

    @app.resource("pkb://stats")
    def stats() -> str:
        return f"{len(store)} notes"

    @app.resource(PATTERN, name="page", description="A page.", mime_type="text/markdown")
    def page(note_id: str) -> str:
        if (text := store.get(note_id)) is None:
            raise MCPError(-32602, f"No {note_id} here")
        return text

    @app.completion()  # type: ignore[no-untyped-call, untyped-decorator]
    async def suggest(ref: Any, argument: Any, context: Any) -> Completion:
        if (getattr(ref, "uri", None), argument.name) != (PATTERN, "note_id"):
            return Completion(values=[])
        places = {key: key.lower().find(argument.value.lower()) for key in sorted(store)}
        keys = [k for k in places if places[k] == 0] + [k for k in places if places[k] > 0]
        return Completion(values=keys[:100], total=len(keys), has_more=len(keys) > 100)

    async def tell(ctx: Context, key: str, *, came_or_went: bool) -> None:
        if ctx.protocol_version == "2026-07-28":
            if came_or_went:
                await ctx.notify_resources_changed()
            await ctx.notify_resource_updated(address(key))
        elif came_or_went:
            await ctx.session.send_resource_list_changed()

    @app.tool()
    async def save_note(note_id: str, text: str, ctx: Context) -> None:
        if store.get(note_id) != text:
            new = note_id not in store
            store[note_id] = text
            await tell(ctx, note_id, came_or_went=new)

    @app.tool()
    async def delete_note(note_id: str, ctx: Context) -> None:
        if note_id in store:
            del store[note_id]
            await tell(ctx, note_id, came_or_went=True)

    return app
