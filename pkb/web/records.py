"""Small records that workers share, in SQLite: a worker's memory is its own."""

import hashlib
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

FOREVER = float("inf")
MAX_OF_A_KIND = 1000  # Anyone may register or ask for consent, so the oldest records make way.


class Records:
    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        with self.transaction() as db:
            # A later layout gets a table of its own, and can copy from this one.
            db.execute(
                "CREATE TABLE IF NOT EXISTS records_v1"
                " (kind TEXT, key BLOB, value TEXT, expires REAL, UNIQUE (kind, key))"
            )

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path, timeout=30)) as db, db:
            yield db

    def put(self, kind: str, key: str, value: str, seconds: float = FOREVER) -> None:
        with self.transaction() as db:
            row = (kind, digest(key), value, time.time() + seconds)
            db.execute("REPLACE INTO records_v1 VALUES (?, ?, ?, ?)", row)
            db.execute(
                "DELETE FROM records_v1 WHERE expires < ? OR rowid IN (SELECT rowid"
                " FROM records_v1 WHERE kind = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                (time.time(), kind, MAX_OF_A_KIND),
            )

    def get(self, kind: str, key: str) -> str | None:
        with self.transaction() as db:
            query = "SELECT value FROM records_v1 WHERE kind = ? AND key = ? AND expires > ?"
            row = db.execute(query, (kind, digest(key), time.time())).fetchone()
        return row[0] if row else None

    def all(self, kind: str) -> list[str]:
        with self.transaction() as db:
            query = "SELECT value FROM records_v1 WHERE kind = ? AND expires > ?"
            return [value for (value,) in db.execute(query, (kind, time.time()))]

    def use_up(self, kind: str, key: str) -> bool:
        """Delete a record. If two workers try at once, only one is told that it did."""
        with self.transaction() as db:
            query = "DELETE FROM records_v1 WHERE kind = ? AND key = ?"
            return db.execute(query, (kind, digest(key))).rowcount == 1


def digest(key: str) -> bytes:
    """Keys are codes and refresh tokens. A copy of the file must not be a copy of them."""
    return hashlib.sha256(key.encode()).digest()
