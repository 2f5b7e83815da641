"""Every change goes through here: it is recorded first, then made, and so can always be undone.

Each file is replaced in one step, so it is always whole. Undo restores the files that a change
reached and passes over the rest, so a change that a crash cut short is undone like any other.
"""

import contextlib
import hashlib
import os
import sqlite3
import stat
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from pkb.notes.errors import NoteError
from pkb.notes.folder import Folder
from pkb.notes.note import fold, id_of
from pkb.notes.writer import Writer, digest

VERSION = 1
KEPT = 1000  # Changes. Deletions are kept for good, because they hold the only copy.
SCHEMA = f"""
    BEGIN;
    CREATE TABLE changes (
        number INTEGER PRIMARY KEY, action TEXT, file TEXT, folded_id TEXT, moved_from TEXT
    );
    CREATE TABLE steps (
        change INTEGER REFERENCES changes ON DELETE CASCADE,
        file TEXT, before BLOB, after_digest BLOB, mode INTEGER
    );
    CREATE TABLE new_folders (
        change INTEGER REFERENCES changes ON DELETE CASCADE, folder TEXT,
        PRIMARY KEY (change, folder)
    );
    CREATE INDEX by_change ON steps (change);
    CREATE INDEX expiring ON changes (number) WHERE action != 'delete';
    PRAGMA user_version = {VERSION};
    COMMIT;
"""


class Step(NamedTuple):
    """One file's bytes before and after a change. None means that there is no such file."""

    file: str
    before: bytes | None
    after: bytes | None


class History:
    def __init__(self, folder: Folder, path: Path) -> None:
        self._folder = folder
        self._path = path
        self._db: sqlite3.Connection | None = None
        self._lock = threading.Lock()
        # One name will do under the lock, and the next write reclaims what a crash left behind.
        draft_name = f".pkb-{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}.tmp"
        self._writer = Writer(folder, draft_name)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Hold this from reading a note until it is changed. It excludes other processes too."""
        from filelock import FileLock

        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = FileLock(self._path.with_suffix(".lock"))
            with self._lock, lock.acquire(timeout=120, poll_interval=0.005):
                yield
        except OSError as error:
            cause = error.strerror or error
            raise NoteError(f"The change was not made: {cause}. Mend that, and retry.") from error
        except sqlite3.Error as error:
            raise NoteError(
                f"The undo history failed: {error}. If the disk is full, free some space; "
                f"if the history is damaged, move {self._path} away."
            ) from error

    def apply(
        self, action: str, file: str, steps: Sequence[Step], moved_from: str | None = None
    ) -> None:
        """Take the steps, then rename `moved_from` to `file`. If any of it fails, none is done."""
        number = self._record(action, file, steps, moved_from)
        try:
            for step in steps:
                self._writer.replace(step.file, digest(step.before), step.after)
            if moved_from:
                self._writer.rename(moved_from, file)
        except (OSError, NoteError) as error:
            try:
                self._restore(number)
            except (OSError, sqlite3.Error):
                raise NoteError(f"The change stopped half-way: {error}. Call undo.") from error
            raise

    def undo(self, note_id: str | None) -> tuple[str, list[str]]:
        """Take back the last change, or a note's last. Returns what it was, and its files."""
        sql = """SELECT number, action, file, moved_from FROM changes
                 WHERE ?1 IS NULL OR ?1 IN (folded_id, folded_id || '.md')
                 ORDER BY number DESC LIMIT 1"""
        change = self._open().execute(sql, [note_id and fold(note_id)]).fetchone()
        if change is None:
            raise self._nothing_to_undo(note_id)
        number, action, file, moved_from = change
        moved = moved_from and self._folder.spelling(file) == file
        if moved_from and moved == (self._folder.spelling(moved_from) == moved_from):
            raise _later_edit(moved_from if moved else file)
        steps = self._steps(number)
        for each, before, after_digest, _ in steps:
            now = self._writer.digest_of(file if moved and each == moved_from else each)
            if now not in (digest(before), after_digest):
                raise _later_edit(each)
        if moved:
            self._writer.rename(file, moved_from)
        self._restore(number)
        files = {file, moved_from or file, *(step[0] for step in steps)}
        return f"{action} {id_of(moved_from or file)}", sorted(files)

    def close(self) -> None:
        with self._lock:  # A change under way finishes first.
            if self._db:
                self._db.close()
            self._db = None

    def _nothing_to_undo(self, note_id: str | None) -> NoteError:
        if note_id is None:
            return NoteError("There is no change to undo.")
        sql = "SELECT file FROM changes WHERE action = 'delete' ORDER BY number DESC LIMIT 20"
        deleted = ", ".join(repr(id_of(file)) for (file,) in self._open().execute(sql)) or "none"
        return NoteError(f"There is no change to {note_id!r} to undo. Last deleted: {deleted}.")

    def _open(self) -> sqlite3.Connection:
        if self._db is None:
            with contextlib.ExitStack() as on_failure:
                db = sqlite3.connect(self._path, check_same_thread=False)
                on_failure.callback(db.close)
                [version] = db.execute("PRAGMA user_version").fetchone()
                if version > VERSION:
                    raise NoteError(f"A newer pkb wrote {self._path}. Upgrade this one.")
                db.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON;")
                db.executescript("" if version else SCHEMA)
                on_failure.pop_all()
            self._db = db
        return self._db

    def _record(self, action: str, file: str, steps: Sequence[Step], moved_from: str | None) -> int:
        db = self._open()
        # Old text must be on the disk before it is overwritten. A new note has none to lose.
        db.execute(f"PRAGMA synchronous = {'NORMAL' if action == 'write' else 'FULL'}")
        with db:
            [number] = db.execute(
                "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?) RETURNING number",
                [action, file, fold(id_of(file)), moved_from],
            ).fetchone()
            for each, before, after in steps:
                mode = None if before is None else os.stat(self._folder.path(each)).st_mode
                if mode is not None and not mode & stat.S_IWUSR:
                    raise NoteError(f"{each} is read-only. Make it writable, and retry.")
                row = [number, each, before, digest(after), mode]
                db.execute("INSERT INTO steps VALUES (?, ?, ?, ?, ?)", row)
            for folder in map(str, PurePosixPath(file).parents[:-1]):
                if not self._folder.holds(folder):
                    db.execute("INSERT INTO new_folders VALUES (?, ?)", [number, folder])
            db.execute(
                "DELETE FROM changes INDEXED BY expiring WHERE number <= ? AND action != 'delete'",
                [number - KEPT],
            )
        return int(number)

    def _steps(self, number: int) -> list[tuple[str, bytes | None, bytes | None, int | None]]:
        sql = "SELECT file, before, after_digest, mode FROM steps WHERE change = ?"
        return self._open().execute(sql, [number]).fetchall()

    def _restore(self, number: int) -> None:
        """Put back each file that the change reached, then forget the change."""
        for file, before, after_digest, mode in self._steps(number):
            self._writer.discard_draft(file)
            if self._writer.digest_of(file) == after_digest:
                self._writer.replace(file, after_digest, before, mode)
        sql = "SELECT folder FROM new_folders WHERE change = ? ORDER BY folder DESC"
        for (folder,) in self._open().execute(sql, [number]).fetchall():
            with contextlib.suppress(OSError, NoteError):  # It stays if anything is in it.
                os.rmdir(self._folder.path(folder))
        with self._open() as db:
            db.execute("DELETE FROM changes WHERE number = ?", [number])


def _later_edit(file: str) -> NoteError:
    return NoteError(
        f"{file} has changed since, and undo would discard that, so nothing was undone. "
        "Change it with edit_note, or pass `note_id` to undo a change to another note."
    )
