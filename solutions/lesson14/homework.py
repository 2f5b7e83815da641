"""Lesson 14: a note server of your own, in one file that needs nothing from the course.

Write each answer between its two scissor lines. To be graded: nox -s lesson14
"""

import argparse
import json
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator, MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import Elicit, ElicitationResult, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.request_state import RequestStateSecurity
from pydantic import BaseModel
from starlette.applications import Starlette

__version__ = "1.0.0"

NAME = "my-notes"


class SetupError(Exception):
    """Something that the user must mend. `main` prints the message, with no traceback."""


def find_vault(option: str | None) -> Path:
    """The folder of notes. `option` is the value of --vault, if there was one."""
    # --8<-- [start:find_vault]
    named = option or os.environ.get("PKB_VAULT")
    if not named:
        raise SetupError("Name your folder of notes with --vault or PKB_VAULT.")
    vault = Path(named).expanduser().absolute()
    if not vault.is_dir():
        raise SetupError(f"{vault} is not a folder. Check the path, or make the folder first.")
    return vault
    # --8<-- [end:find_vault]


# --8<-- [start:package]
PYPROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "my-notes"
dynamic = ["version"]
requires-python = ">=3.11"
dependencies = ["mcp>=2.4.1,<3", "pydantic>=2.12", "starlette>=1"]

[project.scripts]
my-notes = "my_notes:main"

[tool.hatch.version]
path = "my_notes.py"

[tool.hatch.build.targets.sdist]
only-include = ["my_notes.py"]
"""
# --8<-- [end:package]


def state_security(key_file: Path) -> RequestStateSecurity:
    """Seal request state with the keys in `key_file`, which every worker shares."""
    # --8<-- [start:workers]
    if not key_file.exists():
        key_file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=key_file.parent) as scratch:
            draft = Path(scratch, key_file.name)
            draft.touch(mode=0o600)
            draft.write_bytes(secrets.token_hex(32).encode())
            with suppress(FileExistsError):  # Another worker got there first, so use its key.
                os.link(draft, key_file)
    try:
        return RequestStateSecurity(keys=key_file.read_bytes().split())
    except ValueError as error:
        raise SetupError(f"Mend or delete {key_file}: {error}") from None
    # --8<-- [end:workers]


def install(config_file: Path, vault: Path) -> None:
    """Add this server to a host's configuration file."""
    # --8<-- [start:install]
    saved = config_file.read_bytes() if config_file.exists() else b""
    try:
        config = json.loads(saved) if saved.strip() else {}
    except ValueError as error:
        raise SetupError(f"{config_file} is not JSON, so it was left alone: {error}") from None
    if not isinstance(config, dict) or not isinstance(config.setdefault("mcpServers", {}), dict):
        raise SetupError(f"{config_file} is not a host's configuration, so it was left alone.")
    config["mcpServers"][NAME] = {
        "command": sys.executable,
        "args": [str(Path(__file__).absolute()), "serve", "--vault", str(vault.absolute())],
    }
    write_whole(config_file, json.dumps(config, indent=2))
    # --8<-- [end:install]


class TagForm(BaseModel):
    tag: str


def build(
    notes: MutableMapping[str, str], security: RequestStateSecurity | None = None
) -> MCPServer:
    mcp = MCPServer(NAME, version=__version__, request_state_security=security, log_level="WARNING")

    @mcp.tool()
    async def list_notes() -> list[str]:
        """List the ids of all notes."""
        return list(notes)

    @mcp.tool()
    async def read_note(note_id: str) -> str:
        """Read a note."""
        if note_id not in notes:
            raise ToolError(f"There is no note {note_id!r}. list_notes gives the ids.")
        return notes[note_id]

    async def ask_for_tag(note_id: str) -> Elicit[TagForm]:
        await read_note(note_id)  # Do not trouble the user about a note that is not there.
        return Elicit(f"Which tag for {note_id}?", TagForm)

    @mcp.tool()
    async def tag_note(
        note_id: str, answer: Annotated[ElicitationResult[TagForm], Resolve(ask_for_tag)]
    ) -> str:
        """Add the tag that the user chooses to a note."""
        if answer.action != "accept":
            return "left as it was"
        notes[note_id] += f" #{answer.data.tag}"
        return f"tagged: #{answer.data.tag}"

    # Your tools from the other lessons go here.

    return mcp


class Folder(MutableMapping[str, str]):
    """The Markdown files in a folder, as the `notes` that every lesson has used."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def __getitem__(self, note_id: str) -> str:
        if note_id not in self:
            raise KeyError(note_id)
        return self._path(note_id).read_bytes().decode()

    def __setitem__(self, note_id: str, text: str) -> None:
        write_whole(self._path(note_id), text)

    def __delitem__(self, note_id: str) -> None:
        self._path(note_id).unlink()

    def __contains__(self, note_id: object) -> bool:
        with suppress(KeyError):
            return self._path(str(note_id)).is_file()
        return False

    def __iter__(self) -> Iterator[str]:
        paths = (path.relative_to(self.root).as_posix() for path in self.root.rglob("*.md"))
        return filter(self.__contains__, (path.removesuffix(".md") for path in paths))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _path(self, note_id: str) -> Path:
        path = (self.root / f"{note_id}.md").resolve()
        if not path.is_relative_to(self.root):
            raise KeyError(note_id)
        return path


def write_whole(path: Path, text: str) -> None:
    """Make or replace a file, and its folder, so that no crash can leave half of it."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.write_bytes(text.encode())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


def package(folder: Path) -> None:
    """Make a new folder that holds this file as a project for pip to install."""
    if folder.exists():
        raise SetupError(f"{folder} is already there. Name a new folder.")
    write_whole(folder / "pyproject.toml", PYPROJECT)
    shutil.copyfile(__file__, folder / "my_notes.py")


def worker() -> Starlette:
    """The HTTP app, which uvicorn makes once in each worker process. It has no sign-in."""
    key_file = Path(os.environ.get("PKB_KEY_FILE") or f"~/.{NAME}/keys").expanduser()
    mcp = build(Folder(find_vault(None)), state_security(key_file))
    return mcp.streamable_http_app(stateless_http=True)


def main() -> None:
    parser = argparse.ArgumentParser(NAME, description="An MCP server for a folder of notes.")
    commands = parser.add_subparsers(dest="command", required=True)
    serving = commands.add_parser("serve", help="speak MCP on stdin and stdout")
    installing = commands.add_parser("install", help="add this server to a host's configuration")
    installing.add_argument("config_file", type=Path)
    commands.add_parser("package", help="make a project folder").add_argument("folder", type=Path)
    for command in (serving, installing):
        command.add_argument("--vault", help="the folder of notes (default: PKB_VAULT)")
    arguments = parser.parse_args()
    try:
        if arguments.command == "serve":
            build(Folder(find_vault(arguments.vault))).run()
        elif arguments.command == "install":
            install(arguments.config_file.expanduser(), find_vault(arguments.vault))
            print(f"Added {NAME} to {arguments.config_file}. Restart the host.")
        else:
            package(arguments.folder.expanduser())
            print(f"Made the project {arguments.folder}.")
    except SetupError as error:
        sys.exit(f"{NAME}: {error}")  # To stderr, which a host keeps in its log.


if __name__ == "__main__":
    main()
