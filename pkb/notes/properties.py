"""Front matter, and Logseq's `key:: value` lines.

Values stay text, so `01234` and `12:30` mean what they say. An edit splices the text of one value
and never writes the YAML out again, which would lose comments and change other values.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pkb.notes.errors import NoteError
from pkb.notes.note import LINE_END, lines_of, with_line_ends_of

MAX_DEPTH = 50
OPENING = re.compile(r"---[ \t]*(?:\r\n|\r|\n)")
CLOSING = re.compile(r"[\r\n]((?:---|\.\.\.)[ \t]*(?:\r\n|\r|\n|\Z))")
LOGSEQ = re.compile(r"([\w.-]+)::(?: ([^\r\n]*))?(?:\r\n|\r|\n|\Z)")
NULLS = ("", "~", "null", "Null", "NULL")
PLAIN = re.compile(r"(?!(?i:true|false|yes|no|on|off|y|n|null)\Z)[^\W\d][\w ./-]*(?<! )")


@dataclass
class Entry:
    """A top-level key, the scalars below it, and where they are in the front matter."""

    key: str
    start: int
    key_end: int
    end: int
    values: list[str]


def bounds(text: str) -> tuple[int, int, int]:
    """Where the YAML starts and ends, and where the body starts. All 0 without front matter."""
    if (opening := OPENING.match(text)) and (closing := CLOSING.search(text, opening.end() - 1)):
        return opening.end(), closing.start(1), closing.end()
    return 0, 0, 0


def body_of(text: str) -> str:
    return text[bounds(text)[2] :]


def properties_of(text: str) -> dict[str, list[str]]:
    """Each property's values. Broken front matter has none, and the note is none the worse."""
    start, end, _ = bounds(text)
    if not start:
        return {line[1]: _logseq_values(line[1], line[2] or "") for line in _logseq_lines(text)}
    try:
        return {entry.key: entry.values for entry in _entries(text[start:end])}
    except NoteError:
        return {}


def set_properties(text: str, changes: Mapping[str, Any]) -> str:
    """`text` with these properties set, or removed where the value is None."""
    for key, value in changes.items():
        if not bounds(text)[0] and LOGSEQ.match(text):
            text = _set_logseq(text, key, value)
            continue
        if not bounds(text)[0] and value is not None:
            text = with_line_ends_of(text, "---\n---\n") + text
        start, end, _ = bounds(text)
        front = _set_yaml(text[start:end], key, value, with_line_ends_of(text, "\n"))
        text = text[:start] + front + text[end:]
    return text


def _entries(front: str) -> list[Entry]:
    import yaml  # A start with a fresh index never needs it.

    # Events, not objects: they carry positions, and aliases cannot blow up or nesting overflow.
    events = yaml.parse(front, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    entries: list[Entry] = []
    depth, in_value = 0, False
    try:
        for event in events:
            opens = isinstance(event, yaml.CollectionStartEvent)
            closes = isinstance(event, yaml.CollectionEndEvent)
            if not (closes or isinstance(event, yaml.NodeEvent)):
                continue
            assert event.start_mark
            assert event.end_mark
            start, end = event.start_mark.index, event.end_mark.index
            if in_value:
                if end > start:  # An indented block "ends", with no text, at the next key.
                    entries[-1].end = end
                if isinstance(event, yaml.ScalarEvent) and (
                    event.style or event.value not in NULLS
                ):
                    entries[-1].values.append(event.value)
                in_value = depth + opens - closes > 1
            elif depth == 1 and isinstance(event, yaml.ScalarEvent):
                entries.append(Entry(event.value, start, end, end, []))
                in_value = True
            elif not (closes or (depth == 0 and isinstance(event, yaml.MappingStartEvent))):
                raise yaml.YAMLError("it is not a list of `key: value` lines")
            depth += opens - closes
            if depth > MAX_DEPTH:
                raise yaml.YAMLError(f"it nests deeper than {MAX_DEPTH} levels")
    except yaml.YAMLError as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise NoteError(f"The front matter is broken ({cause}). Mend it with edit_note.") from None
    return entries


def _set_yaml(front: str, key: str, value: Any, line_end: str) -> str:
    entries = _entries(front)
    found = [entry for entry in entries if entry.key == key]
    if len(found) > 1:
        raise NoteError(f"The front matter has {key!r} twice. Remove one with edit_note.")
    if found:
        [entry] = found
        # An empty value or list item has no text of its own, so its `:` or `-` is left over.
        rest = re.compile(r"(?:[ \t]*:)?(?:\s*[\r\n][ \t]*-(?!\S))*(?:[ \t]+(?=[\r\n]))?")
        leftovers = rest.match(front, len(front[: entry.end].rstrip()))
        end = leftovers.end() if leftovers else entry.end
        if value is None:
            edited = front[: entry.start].rstrip(" ") + "".join(lines_of(front[end:])[1:])
        else:
            edited = f"{front[: entry.key_end]}: {_yaml(value)}{front[end:]}"
    elif value is None:
        return front
    else:
        edited = f"{front}{_yaml(key)}: {_yaml(value)}{line_end}"

    # YAML has many corners. Whatever the splice met, it must not have touched another value.
    def others(these: list[Entry]) -> list[tuple[str, list[str]]]:
        return [(each.key, each.values) for each in these if each.key != key]

    try:
        if others(_entries(edited)) == others(entries):
            return edited
    except NoteError:
        pass
    raise NoteError(f"{key!r} cannot be set safely in this front matter. Use edit_note.")


def _yaml(value: Any) -> str:
    """One line of YAML. JSON is YAML, so only words that need no quotes are a special case."""
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    if isinstance(value, str) and PLAIN.fullmatch(value):
        return value
    written = json.dumps(value, ensure_ascii=False)
    # YAML refuses these characters raw, or takes them for line ends.
    unsafe = "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"
    return re.sub(unsafe, lambda found: f"\\u{ord(found[0]):04x}", written)


def _logseq_lines(text: str) -> Iterator[re.Match[str]]:
    position = 0
    while line := LOGSEQ.match(text, position):
        yield line
        position = line.end()


def _logseq_values(key: str, value: str) -> list[str]:
    items = value.split(",") if key in ("tags", "alias") or "[[" in value else [value]
    return [item.strip().removeprefix("[[").removesuffix("]]") for item in items if item.strip()]


def _set_logseq(text: str, key: str, value: Any) -> str:
    items = value if isinstance(value, list) else [value]
    written = ", ".join(item if isinstance(item, str) else json.dumps(item) for item in items)
    if LINE_END.search(written) or not re.fullmatch(r"[\w.-]+", key):
        raise NoteError("A Logseq property is one word, and a value on one line.")
    new = "" if value is None else with_line_ends_of(text, f"{key}:: {written}\n")
    old = next((line for line in _logseq_lines(text) if line[1] == key), None)
    return text[: old.start()] + new + text[old.end() :] if old else new + text
