"""Opening the index's SQLite file, which is a cache: when in doubt it is thrown away."""

import contextlib
import logging
import sqlite3
from pathlib import Path

from pkb.notes.words import TOKENIZER

VERSION = 1  # Raise it when the schema, or what goes into an entry, changes.
# The cache is 16 MB. With SQLite's own 2 MB, indexing slows down as the folder grows.
SETTINGS = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000;"
SCHEMA = f"""
    BEGIN;
    CREATE TABLE notes (
        number INTEGER PRIMARY KEY, file TEXT UNIQUE, signature TEXT, id TEXT, folded_id TEXT,
        modified REAL, problem TEXT, title TEXT, opening TEXT, links TEXT
    );
    CREATE TABLE labels (
        note INTEGER, kind TEXT, value TEXT, PRIMARY KEY (note, kind, value)
    ) WITHOUT ROWID;
    CREATE INDEX by_id ON notes (problem, id);
    CREATE INDEX by_folded_id ON notes (folded_id);
    CREATE INDEX by_label ON labels (kind, value);
    CREATE VIRTUAL TABLE words USING fts5 (names, text, tokenize = "{TOKENIZER}");
    PRAGMA user_version = {VERSION};
    COMMIT;
"""

logger = logging.getLogger(__name__)


def open_index(path: Path, *, afresh: bool = False) -> sqlite3.Connection:
    """The index at `path`, or an empty one in its place if it is corrupt or of another version."""
    from filelock import FileLock

    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # It holds the notes' text.
        with FileLock(path.with_suffix(".lock")):  # Workers start side by side.
            if afresh or not _is_current(path):
                for suffix in ("", "-wal", "-shm"):
                    Path(f"{path}{suffix}").unlink(missing_ok=True)
                return _connect(path, SCHEMA)
            return _connect(path)
    except (OSError, sqlite3.Error) as error:
        return open_in_memory(error)


def open_in_memory(cause: Exception) -> sqlite3.Connection:
    logger.warning("The index cannot be kept on disk (%s), so it is kept in memory.", cause)
    return _connect(":memory:", SCHEMA)


def _is_current(path: Path) -> bool:
    with contextlib.closing(sqlite3.connect(path)) as db, contextlib.suppress(sqlite3.Error):
        return bool(db.execute("PRAGMA user_version").fetchone() == (VERSION,))
    return False


def _connect(path: Path | str, schema: str = "") -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    try:
        db.executescript(SETTINGS + schema)
    except sqlite3.Error:
        db.close()  # Or Windows would not let the file be replaced.
        raise
    return db
