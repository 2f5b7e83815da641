"""The floor for bench_notes: the SDK and SQLite's FTS5, and nothing else.

It knows no front matter, links, undo or watching. Usage: floor_server.py FOLDER DATABASE
"""

import functools
import os
import sqlite3
import sys
from pathlib import Path

from mcp.server import MCPServer

folder = Path(sys.argv[1]).resolve()
server = MCPServer("floor")
db = sqlite3.connect(sys.argv[2])
db.executescript("""
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS seen (number INTEGER PRIMARY KEY, file UNIQUE, stamp);
    CREATE VIRTUAL TABLE IF NOT EXISTS words
        USING fts5 (file, text, tokenize = 'unicode61 remove_diacritics 2');
""")


def stamp_of(path):
    status = os.stat(path)
    return f"{status.st_mtime_ns} {status.st_size}"


def forget(file):
    for row in db.execute("DELETE FROM seen WHERE file = ? RETURNING number", [file]).fetchall():
        db.execute("DELETE FROM words WHERE rowid = ?", row)


def remember(file, stamp):
    number = db.execute("INSERT INTO seen VALUES (NULL, ?, ?)", [file, stamp]).lastrowid
    text = (folder / file).read_text(encoding="utf-8-sig", errors="replace")
    db.execute("INSERT INTO words (rowid, file, text) VALUES (?, ?, ?)", [number, file, text])


@functools.cache
def catch_up_once():
    known, skip = dict(db.execute("SELECT file, stamp FROM seen")), len(str(folder)) + 1
    with db:
        for parent, _, names in os.walk(folder):
            for path in (f"{parent}/{name}" for name in names if name.endswith(".md")):
                file, stamp = path[skip:], stamp_of(path)
                if (old := known.pop(file, None)) != stamp:
                    if old:
                        forget(file)
                    remember(file, stamp)
        for file in known:
            forget(file)


def safe(file):
    path = (folder / file).resolve()
    if not path.is_relative_to(folder):
        raise ValueError(f"{file} is outside the folder")
    return path


@server.tool()
async def search(query: str) -> str:
    catch_up_once()
    rows = db.execute(
        """SELECT file, snippet(words, 1, '', '', '…', 16) FROM words
           WHERE words MATCH ? ORDER BY rank LIMIT 10""",
        [" ".join(f'"{word}"' for word in query.replace('"', " ").split())],
    )
    return "\n".join(": ".join(row) for row in rows)


@server.tool()
async def read(file: str) -> str:
    return safe(file).read_text(encoding="utf-8-sig", errors="replace")


@server.tool()
async def write(file: str, text: str) -> str:
    with safe(file).open("x", encoding="utf-8") as opened:
        opened.write(text)
        opened.flush()
        os.fsync(opened.fileno())
    with db:
        remember(file, stamp_of(folder / file))
    return file


server.run()
