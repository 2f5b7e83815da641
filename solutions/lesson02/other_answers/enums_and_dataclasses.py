"""Lesson 02 with an enum, dataclasses, open bounds, optional types, and hints left to default."""

import re
from collections.abc import MutableMapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations
from pydantic import Field

Name = Annotated[str, Field(pattern=r"^[-0-9a-z]+$", description="A tag.")]


class Order(StrEnum):
    LONGEST = "longest"
    ID = "id"


@dataclass
class Row:
    tag: str
    count: Annotated[int, Field(description="Notes, not mentions.")]


@dataclass
class Table:
    untagged: int
    tags: list[Row]


@dataclass
class Report:
    applied: bool
    notes: list[str]


def whole(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)#({name})(?![\w-])")


def hints(title: str | None = None, **others: bool) -> ToolAnnotations:
    return ToolAnnotations(title=title, open_world_hint=False, **others)


def build(store: MutableMapping[str, str]) -> MCPServer:
    app = MCPServer("mine")

    @app.tool(description="Some ids.")
    def list_notes(
        limit: Annotated[int, Field(gt=0, lt=101, description="How many.")] = 20,
        order: Annotated[Order, Field(description="Which first.")] = Order.ID,
        folder: Annotated[str | None, Field(description="Where.")] = None,
    ) -> list[str]:
        start = folder + "/" if folder else ""
        rows = [(-len(text) * (order is Order.LONGEST), key) for key, text in store.items()]
        return [key for _, key in sorted(rows) if key.startswith(start)][:limit]

    @app.tool(description="The tags.")
    def list_tags() -> Table:
        found = [whole("[a-z0-9-]+").findall(text) for text in store.values()]
        names = sorted({name for each in found for name in each})
        rows = [Row(name, sum(name in each for each in found)) for name in names]
        return Table(found.count([]), sorted(rows, key=lambda row: row.count, reverse=True))

    @app.tool(annotations=hints("Read", read_only_hint=True, idempotent_hint=True))
    def read_note(note_id: str) -> str:
        return store[note_id]

    @app.tool(annotations=hints("Append", destructive_hint=False))
    def append_note(note_id: str, text: str) -> None:
        store[note_id] += "\n" + text

    @app.tool(annotations=hints("Tag", destructive_hint=False, idempotent_hint=True))
    def add_tag(note_id: str, tag: Name) -> None:
        if not whole(tag).search(store[note_id]):
            store[note_id] += " #" + tag

    @app.tool(annotations=hints("Edit"))
    def edit_note(note_id: str, find: str, replace: str) -> None:
        store[note_id] = store[note_id].replace(find, replace, 1)

    @app.tool(annotations=hints("Delete", idempotent_hint=True))
    def delete_note(note_id: str) -> None:
        store.pop(note_id, None)

    @app.tool(description="Rename a tag.", annotations=hints(idempotent_hint=True))
    def rename_tag(
        old: Name, new: Name, dry_run: Annotated[bool, Field(description="Just look.")] = True
    ) -> Report:
        report = Report(not dry_run, [])
        for key, text in sorted(store.items()):
            renamed, times = whole(old).subn("#" + new, text)
            if times:
                report.notes.append(key)
            if times and report.applied:
                store[key] = renamed
        return report

    return app
