"""Wikilinks and Markdown links: finding them, following them, and keeping them true in a move."""

import posixpath
import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from pkb.notes.errors import NoteError
from pkb.notes.markdown import without_code
from pkb.notes.note import fold
from pkb.notes.properties import properties_of, set_properties

# Each pattern's group is the target alone: no heading, block, alias or title.
WIKILINK = re.compile(r"\[\[(?<!\\\[\[)([^\[\]|#\r\n]*+)(?:[|#][^\[\]\r\n]*+)?\]\]")
DESTINATION = (
    r"[ \t]*+(?!<?(?:[a-zA-Z][\w+.-]*+:|//))"
    r"(?:<([^<>#\r\n]++)[^<>\r\n]*+>|((?>[^\s()<#]++|\([^\s()]*+\))++)(?:#[^\s()]*+)?)"
    r"""(?:[ \t]++(?:"[^"\r\n]*+"|'[^'\r\n]*+'))?[ \t]*+"""
)
INLINE_LINK = re.compile(rf"\]\({DESTINATION}\)")
DEFINITION = re.compile(rf"^ {{0,3}}\[(?!\^)[^\[\]\r\n]++\]:{DESTINATION}\r?$", re.MULTILINE)
ATTACHMENT = re.compile(
    r"(?i)\.(avif|base|bmp|canvas|csv|docx?|epub|excalidraw|flac|gif|heic|html|jpe?g|json|m4a|mkv"
    r"|mov|mp[34]|og[gv]|pdf|png|pptx?|svg|txt|wav|web[mp]|xlsx?|zip)\Z"
)


class Link(NamedTuple):
    target: str
    wiki: bool
    start: int = 0
    end: int = 0

    @property
    def name(self) -> str:
        return name_of(self.target)

    @property
    def wants_a_note(self) -> bool:
        """Whether the link is broken if no note answers to it. It may lead to a picture."""
        if self.wiki:
            return not ATTACHMENT.search(self.target)
        return self.target.lower().endswith(".md")


def name_of(path: str) -> str:
    return fold(path).rpartition("/")[2].removesuffix(".md")


def page_name(note_id: str) -> str:
    """What Logseq calls a note. It keeps the page `a/b?` in the file `a___b%3F.md`."""
    return unquote(posixpath.basename(note_id).replace("___", "/"))


def links_in(prose: str) -> list[Link]:
    """The links to files in a text that has been through `without_code`."""
    links = []
    for found in WIKILINK.finditer(prose):
        written = found[1].rstrip("\\ ")  # In a table, the bar is escaped: [[note\|alias]].
        if target := written.lstrip():
            end = found.start(1) + len(written)
            links.append(Link(target, True, end - len(target), end))
    definitions = DEFINITION.finditer(prose) if "]:" in prose else ()
    for found in (*INLINE_LINK.finditer(prose), *definitions):
        group = 1 if found[1] else 2
        if "[[" not in found[group]:  # Logseq's [label]([[page]]) is a wikilink.
            links.append(Link(unquote(found[group]), False, *found.span(group)))
    return links


class Resolver:
    """Finds the note that a link means, among notes that may share a name."""

    def __init__(self, named: Callable[[str], list[str]]) -> None:
        """`named` gives the ids of the notes with a folded name, title or alias."""
        self._named = cache(named)
        self._namesakes = cache(self._with_file_name)

    def _with_file_name(self, name: str) -> dict[str, str]:
        return {fold(each): each for each in self._named(name) if name_of(f"{each}.md") == name}

    def resolve(self, link: Link, source: str) -> str | None:
        target = fold(link.target).removesuffix(".md")
        namesakes = self._namesakes(link.name)
        here = posixpath.dirname(fold(source))
        relative = posixpath.normpath(posixpath.join(here, target))
        rooted = target.lstrip("/")
        for exact in (rooted, relative) if link.wiki else (relative, rooted):
            if exact in namesakes:
                return namesakes[exact]
        if endings := [key for key in namesakes if key.endswith(f"/{target}")]:
            nearest = min(endings, key=lambda key: (not key.startswith(f"{here}/"), len(key), key))
            return namesakes[nearest]
        return min(self._named(target), default=None) if link.wiki else None


class Move(NamedTuple):
    old: str
    new: str
    before: Resolver
    after: Resolver
    names_at_stake: set[str]
    exists: Callable[[str], bool]
    logseq: bool

    def relinked(self, text: str, source: str) -> str:
        """The text of `source`, with every link leading where it led before the move."""
        pieces, position = [], 0
        for link in sorted(links_in(without_code(text)), key=lambda link: link.start):
            if link.start >= position and (target := self._new_target(link, source)):
                pieces += [text[position : link.start], target]
                position = link.end
        return "".join(pieces) + text[position:]

    def retitled(self, text: str) -> str:
        """The moved note's text. Logseq goes by a page's title, so that must follow the links."""
        old, new = page_name(self.old), page_name(self.new)
        if not self.logseq or old == new:
            return text
        titles = map(fold, properties_of(text).get("title", ()))
        return set_properties(text, {"title": new}) if fold(old) in titles else text

    def _new_target(self, link: Link, source: str) -> str | None:
        if source != self.old and link.name not in self.names_at_stake:
            return None
        meant = self.before.resolve(link, source)
        goal = self.new if meant == self.old else meant
        home = self.new if source == self.old else source
        suffix = link.target[-3:] if link.target.lower().endswith(".md") else ""
        if link.wiki:
            if goal is None or self.after.resolve(link, home) == goal:
                return None
            return self._wiki_target(link, goal, home) + suffix
        old_base, new_base = posixpath.dirname(source), posixpath.dirname(home)
        if goal is None:  # A picture, perhaps. Obsidian also finds one by its name alone.
            path = posixpath.join(old_base, link.target)
            if old_base != new_base and (
                link.target.startswith(("./", "../")) or self.exists(path)
            ):
                return _escaped(_relative(path, new_base))
            return None
        if (goal, new_base) == (meant, old_base) and self.after.resolve(link, home) == goal:
            return None
        rooted = link.target.startswith("/")
        target = f"/{goal}{suffix}" if rooted else _relative(goal + suffix, new_base)
        if link.target.startswith("./") and not target.startswith("../"):
            target = f"./{target}"
        return None if target == link.target else _escaped(target)

    def _wiki_target(self, link: Link, goal: str, home: str) -> str:
        """The goal's name if the link had only a name, and that is enough. Or else its whole id."""
        namespaced = "___" in self.old and fold(link.target) == fold(page_name(self.old))
        by_page_name = self.logseq or namespaced
        name = page_name(goal) if by_page_name else posixpath.basename(goal)
        is_short = by_page_name or "/" not in link.target
        target = name if is_short and self.after.resolve(Link(name, True), home) == goal else goal
        if re.search(r"[\[\]|#`]", target):
            raise NoteError(f"A wikilink cannot spell {target!r}. Leave out [ ] | # and `.")
        return target


def _relative(path: str, base: str) -> str:
    # Deep enough that a path which climbs out of the folder keeps every `..`.
    floor = "/_" * (path.count("..") + 1)
    return posixpath.relpath(f"{floor}/{path}", f"{floor}/{base}")


def _escaped(target: str) -> str:
    return re.sub(r"""[ %#()<>?\[\]`"':]""", lambda found: f"%{ord(found[0]):02X}", target)
