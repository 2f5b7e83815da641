"""What the index keeps about one note."""

import json
import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from pkb.notes.links import links_in, page_name
from pkb.notes.markdown import inline_tags, without_code
from pkb.notes.note import Note, fold
from pkb.notes.properties import bounds, properties_of
from pkb.notes.words import searchable

TOP_HEADING = re.compile(r"\s*+# +([^\r\n]+)")


class Entry(NamedTuple):
    """The lists are kept as `listed` text, which SQL can search with `instr`."""

    title: str = ""
    opening: str = ""
    names: str = ""
    tags: str = ""
    properties: str = ""
    links: str = "[]"  # JSON: [target, is it a wikilink]
    link_names: str = ""
    searchable_names: str = ""
    searchable_text: str = ""


def listed(items: Iterable[str]) -> str:
    """Folded items, each between two line ends."""
    return fold("\n".join(["", *(item.replace("\n", " ") for item in items), ""]))


def unlisted(text: str) -> list[str]:
    return text.split("\n")[1:-1]


def property_item(key: str, value: str) -> str:
    """A value that is a link matches with or without its brackets."""
    return f"{key}\t{value.removeprefix('[[').removesuffix(']]')}"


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
        title=titles[0].strip(),
        opening=body[heading.end() if heading else 0 :].lstrip()[:200],
        names=listed(dict.fromkeys(names)),
        tags=listed({fold(tag).strip("#/ ") for tag in tags} - {""}),
        properties=listed(
            property_item(key, each) for key in properties for each in properties[key]
        ),
        links=json.dumps(list(dict.fromkeys(link[:2] for link in links))),
        link_names=listed({link.name for link in links}),
        searchable_names=searchable("\n".join(dict.fromkeys(names))),
        searchable_text=searchable(f"{body}\n{note.text[start:end]}"),
    )
