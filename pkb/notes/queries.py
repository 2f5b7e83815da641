"""The questions that the index answers. `Index.query` supplies the connection."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from sqlite3 import Connection

from pkb.notes.entry import property_label
from pkb.notes.links import Link, name_of
from pkb.notes.note import fold
from pkb.notes.words import match_expression, readable

HIT_BYTES = 240  # For the id, title and excerpt together, so that ten hits stay under 3 KB.


def _labelled(kind: str, test: str) -> str:
    """SQL for: the note has a label of this kind that passes the test."""
    return f"number IN (SELECT note FROM labels WHERE kind = '{kind}' AND value {test})"


@dataclass(frozen=True)
class Filters:
    tag: str | None = None
    folder: str | None = None
    modified_after: date | None = None
    modified_before: date | None = None
    properties: Mapping[str, str] = field(default_factory=dict)

    def sql(self) -> tuple[str, list[object]]:
        tests: list[tuple[str, *tuple[object, ...]]] = [("problem IS NULL",)]
        if self.tag:  # A tag includes those nested below it: #a finds #a/b. "0" follows "/".
            tag = fold(self.tag).strip("#/ ")
            nested = _labelled("tag", "BETWEEN ? AND ? AND instr(value || '/', ?) = 1")
            tests += [(nested, tag, f"{tag}0", f"{tag}/")]
        if folder := fold(self.folder or "").replace("\\", "/").removeprefix("./").strip("/"):
            tests += [("instr(folded_id, ?) = 1", f"{folder}/")]
        # Days, not timestamps: Windows has none for a date before 1970.
        day = "date(modified, 'unixepoch', 'localtime')"
        if self.modified_after:
            tests += [(f"{day} >= ?", self.modified_after.isoformat())]
        if self.modified_before:
            tests += [(f"{day} < ?", self.modified_before.isoformat())]
        for key, value in self.properties.items():
            tests += [(_labelled("property", "= ?"), property_label(key, value))]
        values = [value for _, *given in tests for value in given]
        return " AND ".join(test for test, *_ in tests), values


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
            ORDER BY NOT {_labelled("name", "= ?")}, length(title), id LIMIT ?""",
        [f"names: ({match})", *values, fold(readable(match).replace('"', "")), limit],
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


def tags(db: Connection) -> dict[str, int]:
    return dict(db.execute("SELECT value, count(*) FROM labels WHERE kind = 'tag' GROUP BY value"))


def names_of(db: Connection, file: str) -> list[str]:
    """The folded names, titles and aliases that a note answers to."""
    sql = "SELECT value FROM notes JOIN labels ON note = number WHERE file = ? AND kind = 'name'"
    return [name for (name,) in db.execute(sql, [file])]


def ids_named(db: Connection, name: str) -> list[str]:
    sql = f"SELECT id FROM notes WHERE {_labelled('name', '= ?')} ORDER BY id"
    return [note_id for (note_id,) in db.execute(sql, [name])]


def links_naming(db: Connection, wanted: set[str]) -> dict[str, list[Link]]:
    """By file, the links whose `name` is one of those wanted."""
    rows = db.execute(
        f"""SELECT file, links FROM notes
            WHERE {_labelled("link", "IN (SELECT value FROM json_each(?))")} ORDER BY id""",
        [json.dumps([*wanted])],
    )
    return {
        file: [Link(*link) for link in json.loads(links) if name_of(link[0]) in wanted]
        for file, links in rows
    }
