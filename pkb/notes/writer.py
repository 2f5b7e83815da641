"""Changing one file in one step, so that a crash or a full disk never leaves half of it."""

import contextlib
import hashlib
import os
import shutil
import stat
from pathlib import Path

from pkb.notes.errors import NoteError
from pkb.notes.folder import Folder
from pkb.notes.note import MAX_BYTES
from pkb.notes.sharing import when_free


def digest(data: bytes | None) -> bytes | None:
    """Throughout, None stands for a file that is not there."""
    return None if data is None else hashlib.sha256(data).digest()


class Writer:
    def __init__(self, folder: Folder, draft_name: str) -> None:
        self._folder = folder
        self._draft_name = draft_name

    def digest_of(self, file: str) -> bytes | None:
        try:
            with when_free(lambda: open(self._folder.path(file), "rb")) as opened:
                return digest(opened.read(MAX_BYTES + 1))
        except (FileNotFoundError, NotADirectoryError):
            return None

    def replace(
        self, file: str, expected: bytes | None, data: bytes | None, mode: int | None = None
    ) -> None:
        """Make `file` hold `data`, provided that it still has the `expected` digest."""
        path = Path(self._folder.path(file))
        draft = path.with_name(self._draft_name)

        def swap() -> None:
            # Editors do not take our lock, so look once more at the last moment.
            if self.digest_of(file) != expected:
                raise NoteError(f"{file} was just changed by someone else. Read it, and retry.")
            if data is None:
                path.unlink()
            else:
                draft.replace(path)

        try:
            if data is not None:
                _write_draft(draft, data, like=path, mode=mode)
            when_free(swap)
        except BaseException:
            self.discard_draft(file)
            raise

    def rename(self, old: str, new: str) -> None:
        source, target = Path(self._folder.path(old)), Path(self._folder.path(new))
        if target.exists() and not target.samefile(source):
            raise NoteError(f"{new} exists already. Move it out of the way, and retry.")
        target.parent.mkdir(parents=True, exist_ok=True)
        when_free(lambda: source.rename(target))

    def discard_draft(self, file: str) -> None:
        with contextlib.suppress(OSError):
            Path(self._folder.path(file)).with_name(self._draft_name).unlink()


def _write_draft(draft: Path, data: bytes, like: Path, mode: int | None) -> None:
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    with draft.open("xb") as opened:
        # Permissions come before the text, so that a private note is never open to others.
        if like.exists():
            shutil.copystat(like, draft)
            if hasattr(os, "chown"):
                with contextlib.suppress(PermissionError):
                    os.chown(draft, like.stat().st_uid, like.stat().st_gid)
        elif mode is not None:
            draft.chmod(stat.S_IMODE(mode))
        opened.write(data)
        opened.flush()
        os.fsync(opened.fileno())
