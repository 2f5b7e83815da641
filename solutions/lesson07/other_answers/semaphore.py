"""Lesson 07 with tasks behind a semaphore of 1, and names of its own throughout."""

import asyncio
from collections.abc import MutableMapping

from mcp import MCPError
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel

from pkb import asking


class Name(BaseModel):
    title: str


def build(store: MutableMapping[str, str]) -> MCPServer:
    app = MCPServer("my-notes")

    async def digest(key: str, context: Context) -> str:
        text = store.get(key)
        if text is None:
            raise MCPError(-32602, f"I have no {key!r}")
        if len(text) >= 80:
            return await asking.sample(context, text, system="Sum it up.", max_tokens=90)
        return text + "\n\n" + "(Note too short to summarize.)"

    @app.tool(name="summarize")
    @asking.resumable
    async def one(note_id: str, context: Context) -> str:
        return await digest(note_id, context)

    @app.tool(name="summarize_all")
    @asking.resumable
    async def every(context: Context) -> dict[str, str]:
        keys = sorted(store, reverse=True)
        if len(keys) >= 6:
            raise MCPError(-32602, f"At most 5, please. You have {len(keys)}.")
        turn = asyncio.Semaphore(1)

        async def in_turn(key: str) -> tuple[str, str]:
            async with turn:
                return key, await digest(key, context)

        return dict(await asyncio.gather(*map(in_turn, keys)))

    @app.tool(name="write_note")
    @asking.resumable
    async def write(context: Context, body: str, title: str | None = None) -> str:
        if not title:
            form = await asking.elicit(context, "Name it:", Name)
            if form.action == "decline" or form.action == "cancel":
                return "write cancelled by user"
            title = form.data.title
        if title in store:
            raise ToolError("You have a note of that name already.")
        store.update({title: body})
        return "saved: " + title

    return app
