"""The finished server on a throwaway copy of the sample notes."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from mcp.server import MCPServer

NOTES = Path(__file__).with_name("notes")
MODIFIED = 1_790_000_000  # Any fixed time, since a note's date may show in a trace.


@contextmanager
def sample_server() -> Iterator[tuple[MCPServer, Path]]:
    """The server and its folder of notes. Its index and history are thrown away with them."""
    # Imported late, because a handout has the lessons' labs but not the finished server.
    from pkb.notes.vault import Vault
    from pkb.server import build

    with tempfile.TemporaryDirectory(prefix="pkb-samples-", ignore_cleanup_errors=True) as scratch:
        folder = shutil.copytree(NOTES, Path(scratch, "notes"))
        for note in folder.rglob("*.md"):
            os.utime(note, (MODIFIED, MODIFIED))
        with mock.patch.dict(os.environ, PKB_HOME=str(Path(scratch, "home"))):
            yield build(Vault(folder), log_level="CRITICAL"), folder
