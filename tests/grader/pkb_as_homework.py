"""The finished server in the shape of a homework file, so that lesson 07's checks can judge it."""

import os
import tempfile
from pathlib import Path

from pkb import server
from pkb.notes.vault import Vault


def build(notes):
    folder = Path(tempfile.mkdtemp())
    os.environ["PKB_HOME"] = tempfile.mkdtemp()
    for note_id, text in notes.items():
        (folder / f"{note_id}.md").write_bytes(text.encode())

    async def show_the_folder_to_the_checks(ctx, call_next):
        try:
            return await call_next(ctx)
        finally:
            on_disk = {path.stem: path.read_bytes().decode() for path in folder.glob("*.md")}
            notes.update({key: text for key, text in on_disk.items() if notes.get(key) != text})
            for gone in notes.keys() - on_disk.keys():
                del notes[gone]

    return server.build(Vault(folder), middleware=[show_the_folder_to_the_checks])
