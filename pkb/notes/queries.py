"""The questions that the index answers. `Index.query` supplies the connection."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from sqlite3 import Connection

from pkb.notes.entry import listed, property_item, unlisted
from pkb.notes.links import Link, name_of
from pkb.notes.note import fold
from pkb.notes.words import match_expression, readable

HIT_BYTES = 240  # For the id, title and excerpt together, so that ten hits stay under 3 KB.


@dataclass(frozen=True)
class Filters:
    tag: str | None = None
    folder: str | None = None
    modified_after: date | None = None
    modified_before: date | None = None
    properties: Mapping[str, str] = field(default_factory=dict)

    def sql(self) -> tuple[str, list[object]]:
        tests: list[tuple[str, object]] = [("problem IS ?", None)]
        if self.tag:  # A tag includes those nested below it: #a finds #a/b.
            tag = fold(self.tag).strip("#/ ")
            tests += [("instr(replace(tags, char(10), '/' || char(10)), ?)", f"\n{tag}/")]
        if folder := fold(self.folder or "").replace("\\", "/").removeprefix("./").strip("/"):
            tests += [("instr(folded_id, ?) = 1", f"{folder}/")]
        # Days, not timestamps: Windows has none for a date before 1970.
        day = "date(modified, 'unixepoch', 'localtime')"
        if self.modified_after:
            tests += [(f"{day} >= ?", self.modified_after.isoformat())]
        if self.modified_before:
            tests += [(f"{day} < ?", self.modified_before.isoformat())]
        for key, value in self.properties.items():
            tests += [("instr(properties, ?)", listed([property_item(key, value)]))]
        return " AND ".join(test for test, _ in tests), [value for _, value in tests]


@dataclass
class Hit:
    id: str
    title: str
    excerpt: str


def search(db: Connection, query: str, filters: Filters, limit: int) -> list[Hit]:
    """Notes whose title or alias matches, the closest first, then the rest by relevance."""
    where, values = filters.sql()
    if not query.strip():
        sql = f"SELECT id, title, opening FROM notes WHERE {where} ORDER BY modified DESC LIMIT ?"
        return [_hit(*row) for row in db.execute(sql, [*values, limit])]
    match = match_expression(query)
    matching = (
        f"FROM words CROSS JOIN notes ON number = words.rowid WHERE words MATCH ? AND {where}"
    )
    rows = db.execute(
        f"""SELECT id, title, opening {matching}
            ORDER BY NOT instr(notes.names, ?), length(title), id LIMIT ?""",
        [f"names: ({match})", *values, listed([readable(match).replace('"', "")]), limit],
    ).fetchall()
    if len(rows) < limit:
        named = {row[0] for row in rows}
        rest = db.execute(
            f"""SELECT id, title, snippet(words, 1, '', '', '…', 20) {matching}
                ORDER BY rank LIMIT ?""",
            [match, *values, limit],
        )
        rows += [row for row in rest if row[0] not in named]
    return [_hit(*row) for row in rows[:limit]]


def _hit(note_id: str, title: str, excerpt: str) -> Hit:
    title = _shortened(title, 60)
    room = HIT_BYTES - len(f"{note_id}{title}".encode())
    return Hit(note_id, title, _shortened(readable(excerpt), max(room, 40)))


def _shortened(text: str, size: int) -> str:
    size -= min(text.count('"') + text.count("\\"), size // 2)  # JSON spends two bytes on these.
    data = text.encode()
    return text if len(data) <= size else data[: size - 3].decode(errors="ignore") + "…"


def ids(
    db: Connection, filters: Filters, query: str | None = None, after: str = "", limit: int = -1
) -> list[str]:
    where, values = filters.sql()
    if query and query.strip():
        where += " AND number IN (SELECT rowid FROM words WHERE words MATCH ?)"
        values.append(match_expression(query))
    sql = f"SELECT id FROM notes WHERE {where} AND id > ? ORDER BY id LIMIT ?"
    return [note_id for (note_id,) in db.execute(sql, [*values, after, limit])]


def count(db: Connection, filters: Filters) -> int:
    where, values = filters.sql()
    return int(db.execute(f"SELECT count(*) FROM notes WHERE {where}", values).fetchone()[0])


def ids_holding(db: Connection, text: str) -> list[str]:
    """Ids to complete `text` with, those that begin with it first."""
    sql = """SELECT id FROM notes WHERE problem IS NULL AND instr(folded_id, ?1)
             ORDER BY instr(folded_id, ?1) > 1, id"""
    return [note_id for (note_id,) in db.execute(sql, [fold(text)])]


def problems(db: Connection) -> list[str]:
    """A sentence on each file that had to be skipped."""
    sql = "SELECT problem FROM notes WHERE problem > '' ORDER BY problem"
    return [problem for (problem,) in db.execute(sql)]


def tags(db: Connection) -> Counter[str]:
    rows = db.execute("SELECT tags FROM notes WHERE length(tags) > 1")
    return Counter(tag for (text,) in rows for tag in unlisted(text))


def titles(db: Connection) -> dict[str, list[str]]:
    """Every note's id, with the names that it answers to."""
    rows = db.execute("SELECT id, names FROM notes ORDER BY id")
    return {note_id: unlisted(names) for note_id, names in rows}


def links_naming(db: Connection, names: Iterable[str]) -> dict[str, list[Link]]:
    """By file, the links that end in one of `names`, and so may lead to a note of that name."""
    wanted = {name_of(name) for name in names}
    rows = db.execute(
        """SELECT file, links FROM notes
           WHERE EXISTS (SELECT 1 FROM json_each(?) WHERE instr(link_names, value)) ORDER BY id""",
        [json.dumps([listed([name]) for name in wanted])],
    )
    return {
        file: [Link(*link) for link in json.loads(links) if name_of(link[0]) in wanted]
        for file, links in rows
    }
