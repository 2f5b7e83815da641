"""Lesson 02: tools with schemas, structured output and annotations.

Write each answer between its two scissor lines. To be graded: nox -s lesson02
"""

import re
from collections import Counter
from collections.abc import MutableMapping
from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

TAG_NAME = "[a-z0-9-]+"
TAG = re.compile(rf"(?<!\S)#({TAG_NAME})(?![\w-])")  # A whole tag. Group 1 is its name.


def tags_in(text: str) -> list[str]:
    """The names of the tags in a text, each as often as it is written."""
    return TAG.findall(text)


def build(notes: MutableMapping[str, str]) -> MCPServer:
    mcp = MCPServer("pkb")

    # --8<-- [start:list_notes]
    @mcp.tool()
    async def list_notes(
        folder: Annotated[str, Field(description="Such as work/2026. Empty: all notes")] = "",
        order: Annotated[Literal["id", "longest"], Field(description="What to sort by")] = "id",
        limit: Annotated[int, Field(ge=1, le=100, description="The most ids to give")] = 20,
    ) -> list[str]:
        """List the ids of the notes in a folder and the folders inside it."""
        ids = [each for each in sorted(notes) if not folder or each.startswith(f"{folder}/")]
        if order == "longest":
            ids.sort(key=lambda note_id: -len(notes[note_id]))
        return ids[:limit]

    # --8<-- [end:list_notes]

    # --8<-- [start:list_tags]
    class TagCount(BaseModel):
        tag: str
        count: int = Field(description="How many notes have the tag")

    class Tags(BaseModel):
        tags: list[TagCount]
        untagged: int

    @mcp.tool()
    async def list_tags() -> Tags:
        """List the tags in use, commonest first, and count the notes that have none."""
        tag_sets = [set(tags_in(text)) for text in notes.values()]
        counts = Counter(tag for tags in tag_sets for tag in tags)
        ranked = sorted(counts, key=lambda tag: (-counts[tag], tag))
        return Tags(
            tags=[TagCount(tag=tag, count=counts[tag]) for tag in ranked],
            untagged=sum(not tags for tags in tag_sets),
        )

    # --8<-- [end:list_tags]

    async def read_note(note_id: str) -> str:
        """Read the text of a note."""
        if note_id not in notes:
            raise ToolError(f"There is no note {note_id!r}. Call list_notes to see the ids.")
        return notes[note_id]

    async def append_note(note_id: str, text: str) -> str:
        """Add text to the end of a note."""
        notes[note_id] = f"{await read_note(note_id)}\n{text}"
        return f"appended: {note_id}"

    async def add_tag(note_id: str, tag: str) -> str:
        """Give a note a tag."""
        if not re.fullmatch(TAG_NAME, tag):
            raise ToolError("A tag's name has only lower-case letters, digits and hyphens.")
        if tag not in tags_in(await read_note(note_id)):
            notes[note_id] += f" #{tag}"
        return f"tagged: {note_id}"

    async def edit_note(note_id: str, find: str, replace: str) -> str:
        """Replace the first occurrence of some text in a note."""
        if find not in await read_note(note_id):
            raise ToolError(f"{note_id!r} does not hold that text. Read the note again.")
        notes[note_id] = notes[note_id].replace(find, replace, 1)
        return f"edited: {note_id}"

    async def delete_note(note_id: str) -> str:
        """Delete a note, if it is there."""
        notes.pop(note_id, None)
        return f"gone: {note_id}"

    # --8<-- [start:annotations]
    def writes(*, destructive: bool, idempotent: bool) -> ToolAnnotations:
        return ToolAnnotations(
            destructive_hint=destructive, idempotent_hint=idempotent, open_world_hint=False
        )

    hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    mcp.add_tool(read_note, title="Read a note", annotations=hints)
    hints = writes(destructive=False, idempotent=False)
    mcp.add_tool(append_note, title="Add to a note", annotations=hints)
    hints = writes(destructive=False, idempotent=True)
    mcp.add_tool(add_tag, title="Tag a note", annotations=hints)
    hints = writes(destructive=True, idempotent=False)
    mcp.add_tool(edit_note, title="Edit a note", annotations=hints)
    hints = writes(destructive=True, idempotent=True)
    mcp.add_tool(delete_note, title="Delete a note", annotations=hints)
    # --8<-- [end:annotations]

    # --8<-- [start:rename_tag]
    class Renaming(BaseModel):
        notes: list[str]
        applied: bool

    @mcp.tool(
        annotations=ToolAnnotations(
            destructive_hint=True, idempotent_hint=True, open_world_hint=False
        )
    )
    async def rename_tag(
        old: Annotated[str, Field(pattern=f"^{TAG_NAME}$", description="The tag, without its #")],
        new: Annotated[str, Field(pattern=f"^{TAG_NAME}$", description="What to call it instead")],
        dry_run: Annotated[bool, Field(description="Only report which notes would change")] = True,
    ) -> Renaming:
        """Rename a tag in every note. Show the user a dry run first."""

        def swap(tag: re.Match[str]) -> str:
            return f"#{new}" if tag[1] == old else tag[0]

        tagged = sorted(note_id for note_id in notes if old in tags_in(notes[note_id]))
        if not dry_run:
            for note_id in tagged:
                notes[note_id] = TAG.sub(swap, notes[note_id])
        return Renaming(notes=tagged, applied=not dry_run)

    # --8<-- [end:rename_tag]

    return mcp
