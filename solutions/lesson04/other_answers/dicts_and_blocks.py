"""Lesson 04 with dicts and bare blocks for messages, None for a default, and an embedded review."""

import re
from collections.abc import MutableMapping
from typing import Any
from urllib.parse import quote

from mcp import MCPError
from mcp.server.mcpserver import MCPServer
from pydantic import Field


def said(content: Any, role: str = "user") -> dict[str, Any]:
    return {"role": role, "content": content}


def build(store: MutableMapping[str, str]) -> MCPServer:
    app = MCPServer("mine")

    def embedded(key: str) -> dict[str, Any]:
        if key not in store:
            raise MCPError(-32602, key + "?")
        note = {"uri": "note:///" + quote(key), "mimeType": "text/markdown", "text": store[key]}
        return {"type": "resource", "resource": note}

    @app.prompt(name="review_note", title="Review", description="A second opinion.")
    def review(
        note_id: str = Field(description="Which?"),
        focus: str | None = Field(None, description="On what?"),
    ) -> list[Any]:
        wishes = [f"Mind this above all: {focus.strip()}"] if focus and not focus.isspace() else []
        return ["Critique this.", said(embedded(note_id)), *wishes]

    @app.prompt()
    def digest_folder(folder: str) -> list[Any]:
        messages: list[Any] = []
        spent = 0
        for key in sorted(k for k in store if k[: len(folder) + 1] == folder + "/"):
            if spent + len(store[key]) > 2000:
                link = {"type": "resource_link", "uri": "note:///" + quote(key), "name": key}
                messages.append(said(link | {"mimeType": "text/markdown"}))
                continue
            spent += len(store[key])
            messages.append(said(embedded(key)))
        if messages:
            return [*messages, "Digest, please."]
        raise MCPError(-32602, f"{folder} is empty")

    @app.prompt()
    def suggest_tags(note_id: str, examples: str = "3") -> list[Any]:
        embedded(note_id)
        wanted = {"": 3, **{str(n): n for n in range(6)}}.get(examples.strip())
        if wanted is None:
            raise MCPError(-32602, f"Bad count: {examples}")
        tag, pairs = re.compile(r"(?<!\S)#[\w-]+"), list[Any]()
        for key, text in sorted(store.items()):
            if len(pairs) < 2 * wanted and key != note_id and (tags := tag.findall(text)):
                pairs += [tag.sub("", text).strip(), said(" ".join(tags), "assistant")]
        return ["Tag these.", *pairs, tag.sub("", store[note_id]).strip()]

    @app.completion()  # type: ignore[no-untyped-call, untyped-decorator]
    async def suggest(ref: Any, argument: Any, context: Any) -> dict[str, list[str]]:
        found: list[str] = []
        match ref.type, argument.name, getattr(context, "arguments", None):
            case "ref/prompt", "note_id", _:
                found = sorted(store)
            case "ref/prompt", "heading", {"note_id": key} if ref.name == "explain_section":
                for heading in re.findall(r"(?m)^#+ (.+)", store.get(key, "")):
                    if heading not in found:
                        found.append(heading)
        return {"values": [x for x in found if x.lower().startswith(argument.value.lower())]}

    return app
