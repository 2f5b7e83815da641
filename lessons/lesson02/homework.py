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
    # Write the whole tool here.
    # --8<-- [end:list_notes]

    # --8<-- [start:list_tags]
    # Write the tool here, and the models that it returns.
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
    # These work, but a host has to assume the worst of each.
    mcp.add_tool(read_note)
    mcp.add_tool(append_note)
    mcp.add_tool(add_tag)
    mcp.add_tool(edit_note)
    mcp.add_tool(delete_note)
    # --8<-- [end:annotations]

    # --8<-- [start:rename_tag]
    # Write the tool here, and the model that it returns.
    # --8<-- [end:rename_tag]

    return mcp
