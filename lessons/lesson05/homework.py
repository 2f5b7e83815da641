"""Lesson 05: fail clearly, stay inside the folder, and never lose a note.

Write each answer between its two scissor lines. To be graded: nox -s lesson05
"""

import os
import shutil
import tempfile
from collections.abc import Iterator, MutableMapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ResourceNotFoundError, ToolError
from pathvalidate import is_valid_filename
from pydantic import Field

MAX_REPLACEMENT = 10_000  # Characters that one edit may put in.


def build(notes: MutableMapping[str, str]) -> MCPServer:
    mcp = MCPServer("pkb")

    # --8<-- [start:edit_note]
    @mcp.tool()
    async def edit_note(note_id: str, find: str, replace: str) -> str:
        """Replace the one place in a note where `find` occurs."""
        raise NotImplementedError("edit_note")
        # --8<-- [end:edit_note]

    # --8<-- [start:read_note]
    @mcp.tool()
    async def read_note(note_id: str) -> str:
        """Read one note."""
        raise NotImplementedError("read_note")

    @mcp.resource("note:///{+note_id}")
    async def note(note_id: str) -> str:
        """One note, for the host to attach."""
        raise NotImplementedError("read_note")
        # --8<-- [end:read_note]

    @mcp.tool()
    async def list_notes() -> list[str]:
        """List the ids of the notes."""
        return list(notes)

    @mcp.tool()
    async def append_note(note_id: str, text: str) -> str:
        """Add text to the end of a note. Starts the note if it is new."""
        try:
            notes[note_id] = notes.get(note_id, "") + text
        except BadId as error:
            raise ToolError(*error.args) from None
        except OSError as error:
            raise ToolError(f"Cannot save {note_id!r}: {error.strerror}.") from None
        return f"saved: {note_id}"

    return mcp


class BadId(KeyError):
    """An id that no note may have. It is a KeyError, so to a reader the note is just missing."""


class Folder(MutableMapping[str, str]):
    """The .md files under `root`, as a mapping from id to text: `build(Folder(path))`."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def path_of(self, note_id: str) -> Path:
        """The file that holds a note, or would. Every read and write comes through here."""
        # --8<-- [start:safe_path]
        # This works, but it goes wherever the id says.
        return self.root / f"{note_id}.md"
        # --8<-- [end:safe_path]

    def __setitem__(self, note_id: str, text: str) -> None:
        path = self.path_of(note_id)
        path.parent.mkdir(parents=True, exist_ok=True)
        # --8<-- [start:safe_write]
        # This works, but for a moment the note is empty.
        path.write_bytes(text.encode("utf-8"))
        # --8<-- [end:safe_write]

    def __getitem__(self, note_id: str) -> str:
        try:
            return self.path_of(note_id).read_bytes().decode("utf-8")
        except FileNotFoundError:
            raise KeyError(note_id) from None

    def __delitem__(self, note_id: str) -> None:
        if note_id not in self:
            raise KeyError(note_id)
        self.path_of(note_id).unlink()

    def __contains__(self, note_id: object) -> bool:
        try:
            return self.path_of(str(note_id)).is_file()
        except BadId:
            return False

    def __iter__(self) -> Iterator[str]:
        for path in self.root.rglob("*.md"):
            note_id = path.relative_to(self.root).as_posix().removesuffix(".md")
            if note_id in self:
                yield note_id

    def __len__(self) -> int:
        return sum(1 for _ in self)
