"""What the index keeps about one note."""

import json
import posixpath
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pkb.notes.links import links_in, page_name
from pkb.notes.markdown import inline_tags, without_code
from pkb.notes.note import Note, fold
from pkb.notes.properties import bounds, properties_of
from pkb.notes.words import searchable

TOP_HEADING = re.compile(r"\s*+# +([^\r\n]+)")


class Entry(NamedTuple):
    labels: Mapping[str, Iterable[str]]  # What to look the note up by, for each kind of lookup.
    title: str = ""
    opening: str = ""
    links: str = "[]"  # JSON: [target, is it a wikilink]
    searchable_names: str = ""
    searchable_text: str = ""


def property_label(key: str, value: str) -> str:
    """A value that is a link matches with or without its brackets."""
    return fold(f"{key}\t{value.removeprefix('[[').removesuffix(']]')}")


def entry_for(note: Note) -> Entry:
    start, end, body_start = bounds(note.text)
    body, prose = note.text[body_start:], without_code(note.text)
    properties = {key.lower(): values for key, values in properties_of(note.text).items()}

    def values(*keys: str) -> list[str]:
        return [value for key in keys for value in properties.get(key, ()) if value]

    heading = TOP_HEADING.match(body)
    titles = [*values("title"), *(heading.groups() if heading else ()), page_name(note.id)]
    names = [*titles, posixpath.basename(note.id), *values("aliases", "alias")]
    tags = [tag for value in values("tags", "tag") for tag in re.split(r",| (?=#)", value)]
    tags += inline_tags(prose[body_start:])
    links = links_in(prose)
    return Entry(
        labels={
            "name": {fold(name) for name in names},
            "tag": {fold(tag).strip("#/ ") for tag in tags} - {""},
            "property": {property_label(k, each) for k in properties for each in properties[k]},
            "link": {link.name for link in links},
        },
        title=titles[0].strip(),
        opening=body[heading.end() if heading else 0 :].lstrip()[:200],
        links=json.dumps(list(dict.fromkeys(link[:2] for link in links))),
        searchable_names=searchable("\n".join(dict.fromkeys(names))),
        searchable_text=searchable(f"{body}\n{note.text[start:end]}"),
    )
