"""Keeps the index equal to the folder.

Whatever may have changed is marked stale, and no query runs until nothing is.
"""

import contextlib
import logging
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from pkb.notes.database import open_in_memory, open_index
from pkb.notes.entry import Entry, entry_for
from pkb.notes.errors import NoteError
from pkb.notes.folder import Folder, is_note
from pkb.notes.links import name_of
from pkb.notes.note import fold, id_of

EVERYTHING = ""
BATCH = 2000  # Notes per transaction. Another process can get its turn between two.

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

logger = logging.getLogger(__name__)


class Index:
    def __init__(self, folder: Folder, path: Path) -> None:
        self._folder = folder
        self._path = path
        self._db: sqlite3.Connection | None = None
        self._lock = threading.Lock()  # One thread at a time uses the connection.
        self._stale = {EVERYTHING}
        self.watchers: set[object] = set()  # With none, every query has to look at the folder.
        self.progress: tuple[int, int] | None = None  # Notes done and due, while there are many.

    def query(
        self,
        question: Callable[Concatenate[sqlite3.Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Put a question from `queries` to an index that is up to date."""
        if not self.watchers:
            self._stale.add(EVERYTHING)

        def catch_up_and_ask(db: sqlite3.Connection) -> Result:
            self._catch_up(db)
            return question(db, *args, **kwargs)

        with self._lock:
            return self._mending(catch_up_and_ask)

    def expect_work(self) -> None:
        """Show as busy from now, for a watcher that has yet to start and count the notes."""
        self.progress = (0, 0)

    def mark_stale(self, paths: Iterable[str]) -> None:
        self._stale.update(paths)

    def refresh(self, stop: threading.Event) -> int:
        """Index whatever is stale, and count the notes. What `stop` interrupts stays stale."""

        def catch_up_and_count(db: sqlite3.Connection) -> int:
            self._catch_up(db, stop)
            return int(db.execute("SELECT count(*) FROM notes").fetchone()[0])

        with self._lock:
            return self._mending(catch_up_and_count)

    def written(self, files: list[str]) -> None:
        """Take in our own change, so that other processes see it too, but never wait long to."""
        self._stale.update(files)
        if self._acquire_if_idle():
            try:
                self._mending(self._catch_up)
            finally:
                self._lock.release()

    def spellings(self, note_id: str) -> list[str] | None:
        """The files with this id in any letter case, or None if the index cannot say at once."""
        if not self._acquire_if_idle():
            return None
        try:
            if self._stale or self._db is None:
                return None
            rows = self._db.execute("SELECT file FROM notes WHERE folded_id = ?", [fold(note_id)])
            return [file for (file,) in rows]
        except (sqlite3.Error, UnicodeError):
            return None
        finally:
            self._lock.release()

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = self.progress = None
            self._stale.add(EVERYTHING)

    def _acquire_if_idle(self) -> bool:
        if not self.watchers or self.progress or not self._lock.acquire(timeout=0.05):
            return False
        if EVERYTHING in self._stale:
            self._lock.release()
            return False
        return True

    def _mending(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """Do `work`. If the file fails, start a new one; if that fails too, do without."""
        self._db = self._db or open_index(self._path)
        try:
            return work(self._db)
        except sqlite3.Error as error:
            logger.warning("Rebuilding the index (%s).", error)
            self._db.close()
            self._db = open_index(self._path, afresh=True)
            self._stale.add(EVERYTHING)
        try:
            return work(self._db)
        except sqlite3.Error as error:
            self._db.close()
            self._db = open_in_memory(error)
            self._stale.add(EVERYTHING)
        return work(self._db)

    def _catch_up(self, db: sqlite3.Connection, stop: threading.Event | None = None) -> None:
        if stop and stop.is_set():
            return
        paths = {self._stale.pop() for _ in range(len(self._stale))}  # Others may be adding.
        try:
            due = list(self._differences(db, paths).items())
            for done in range(0, len(due), BATCH):
                if stop and stop.is_set():
                    return
                self.progress = (done, len(due)) if len(due) > BATCH else None
                # Files are read inside the transaction, so the last to store a note read it last.
                with db:
                    db.execute("BEGIN IMMEDIATE")
                    for file, signature in due[done : done + BATCH]:
                        self._store(db, file, signature, only_if_changed=file not in paths)
            paths.clear()
        finally:
            self._stale.update(paths)
            self.progress = None

    def _differences(self, db: sqlite3.Connection, paths: set[str]) -> dict[str, str | None]:
        """The signature of each file to index again, or None for a file that is gone."""
        due: dict[str, str | None] = {}
        for path in map(_printable, paths):
            # "0" follows "/", so the range is everything inside the folder `path`.
            where = "WHERE file = ?1 OR (file > ?1 || '/' AND file < ?1 || '0')" if path else ""
            rows = db.execute(f"SELECT file, signature FROM notes {where}", [path] if path else [])
            known = dict(rows)
            for file, signature in self._folder.scan(path):
                file = file if file.isascii() else _printable(file)
                # A file named outright is read anyway: two quick saves can share a signature.
                if known.pop(file, None) != signature or file == path:
                    due[file] = signature
            due.update(dict.fromkeys(known))
        return due

    def _store(
        self, db: sqlite3.Connection, file: str, signature: str | None, *, only_if_changed: bool
    ) -> None:
        old = db.execute("SELECT number, signature FROM notes WHERE file = ?", [file]).fetchone()
        if old and only_if_changed and old[1] == signature:
            return  # Another process got here first.
        if old:
            _forget(db, old[0])
        if signature is None:
            return
        problem, modified = None, 0.0
        try:
            entry = entry_for(self._folder.read(file))
            with contextlib.suppress(OSError):
                modified = os.stat(os.path.join(self._folder.root, file)).st_mtime
        except NoteError as error:
            entry = Entry({"name": [name_of(file)]})  # A link to it is not broken.
            problem = f"{file} has a name that is not UTF-8." if "\ufffd" in file else str(error)
            logger.warning("Skipped a file; list_notes says which and why.")
        # Look again next time if the fault may pass, or the clock has not ticked since the save.
        if problem or abs(time.time() - modified) < 0.02:
            signature = "unsure"
        note_id = id_of(file) if is_note(file) else file
        row = {"file": file, "signature": signature, "id": note_id, "folded_id": fold(note_id)}
        number = db.execute(
            """INSERT INTO notes VALUES (NULL, :file, :signature, :id, :folded_id, :modified,
               :problem, :title, :opening, :links)""",
            {**row, "modified": modified, "problem": problem, **entry._asdict()},
        ).lastrowid
        labels = [(number, kind, each) for kind in entry.labels for each in entry.labels[kind]]
        db.executemany("INSERT INTO labels VALUES (?, ?, ?)", labels)
        db.execute(
            "INSERT INTO words (rowid, names, text) VALUES (?, ?, ?)",
            [number, entry.searchable_names, entry.searchable_text],
        )
        self._drop_old_spellings(db, note_id)

    def _drop_old_spellings(self, db: sqlite3.Connection, note_id: str) -> None:
        """On macOS and Windows, `plan.md` still seems to exist after a rename to `Plan.md`."""
        sql = "SELECT number, file FROM notes WHERE folded_id = ?"
        twins = db.execute(sql, [fold(note_id)]).fetchall()
        for number, file in twins if len(twins) > 1 else ():
            with contextlib.suppress(NoteError):
                if self._folder.spelling(file) != file:
                    _forget(db, number)


def _forget(db: sqlite3.Connection, number: int) -> None:
    db.execute("DELETE FROM notes WHERE number = ?", [number])
    db.execute("DELETE FROM labels WHERE note = ?", [number])
    db.execute("DELETE FROM words WHERE rowid = ?", [number])


def _printable(path: str) -> str:
    """Linux allows names that are not UTF-8. SQLite and JSON do not."""
    return os.fsencode(path).decode(errors="replace")
