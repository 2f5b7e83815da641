"""Lesson 05 with plain `def` tools, the SDK's safe_join, and file names judged by a pattern."""

import difflib
import re
import uuid
from collections import UserDict
from collections.abc import MutableMapping
from pathlib import Path

from mcp import MCPError
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.shared.path_security import PathEscapeError, safe_join
from pydantic import Field

NAME = re.compile(r'(?!\.|(?:con|prn|aux|nul|com\d|lpt\d)$)[^<>:"\\|?*\x00-\x1f]{1,200}', re.I)


def build(store: MutableMapping[str, str]) -> MCPServer:
    app = MCPServer("my-notes")

    @app.tool()
    def read_note(note_id: str) -> str:
        if note_id not in store:
            best = " or ".join(difflib.get_close_matches(note_id, list(store), n=1))
            raise ToolError(f"No {note_id}. Try {best or 'another'}, or see list_notes.")
        try:
            return store[note_id]
        except (UnicodeError, OSError) as problem:
            reason = problem.strerror if isinstance(problem, OSError) else "it is not utf-8"
            raise ToolError(f"{note_id}: {reason}") from problem

    @app.tool()
    def edit_note(
        note_id: str, find: str = Field(min_length=1), replace: str = Field(max_length=10000)
    ) -> str:
        pieces = read_note(note_id).split(find)
        if len(pieces) != 2:
            raise ToolError(f"Found {len(pieces) - 1} matches. Use read_note to choose one.")
        store[note_id] = replace.join(pieces)
        return "edited: " + note_id

    @app.resource("note:///{+note_id}")
    def attach(note_id: str) -> str:
        try:
            return store[note_id]
        except KeyError:
            raise MCPError(-32602, f"note:///{note_id} does not exist") from None

    @app.tool()
    def append_note(note_id: str, text: str) -> str:
        try:
            store[note_id] = store.get(note_id, "") + text
        except OSError as problem:
            raise ToolError(problem.strerror) from problem
        return "Done."

    return app


class Folder(UserDict[str, str]):
    def __init__(self, root: Path) -> None:
        super().__init__()
        self.root = root

    def locate(self, key: str) -> Path:
        if not all(map(NAME.fullmatch, key.split("/"))):
            raise ToolError(f"Bad id: {key}")
        try:
            return safe_join(self.root, key + ".md")
        except PathEscapeError:
            raise ToolError(f"Out of bounds: {key}") from None

    def __contains__(self, key: object) -> bool:
        return self.locate(str(key)).exists()

    def __getitem__(self, key: str) -> str:
        if key not in self:
            raise KeyError(key)
        return self.locate(key).read_bytes().decode()

    def __setitem__(self, key: str, text: str) -> None:
        target = self.locate(key)
        target.parent.mkdir(parents=True, exist_ok=True)
        spare = target.with_name(f".{uuid.uuid4().hex}.part")
        try:
            spare.write_text(text, encoding="utf-8", newline="")
            if target.exists():
                spare.chmod(target.stat().st_mode)
            spare.replace(target)
        finally:
            spare.unlink(missing_ok=True)
