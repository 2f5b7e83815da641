"""The structure of a note's Markdown: what is code, its headings, its tags."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pkb.notes.errors import NoteError
from pkb.notes.note import fold, lines_of
from pkb.notes.properties import bounds

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

BLOCK_CODE_SIGNS = ("```", "~~~", "\t", "    ")
# A sign counts only where a block can begin, and so not as the padding of a table.
BLOCK_CODE_START = re.compile(rf"^[-*+>\d.) ]*?(?:{'|'.join(BLOCK_CODE_SIGNS)})", re.MULTILINE)
PLAIN_FENCE = re.compile(
    r"^(?:(`{3,}+)[^`\n]*\n.*?(?:^ {0,3}\1`*[ \t\r]*$|\Z)"
    r"|(~{3,}+)[^\n]*\n.*?(?:^ {0,3}\2~*[ \t\r]*$|\Z))",
    re.MULTILINE | re.DOTALL,
)
# Indented code cannot interrupt a paragraph, so the indentation in such a list is only nesting.
ITEM = r"(?:[-*+]|\d+\.) (?:[^\W\d]|\[\[|\[[ x]\] |\*\*\w).*"
TIGHT_LIST = re.compile(rf"^{ITEM}(?>\n[ \t]*{ITEM})++", re.MULTILINE)
# An escape, or a run of backticks up to its twin in the same paragraph, heading or list item.
# `(?>...)*+`, since Python before 3.11.5 gets `(?:...)*+` wrong, and Debian 12 has 3.11.2.
SPAN = re.compile(
    r"\\[\\`]"
    r"|`(`*+)(?:(?>[^`\n]++|(?!`\1(?!`))`++|\n(?![ \t>]*+(?:[\r\n]|(?:[-*+]|#+|\d+\.) )))*+`\1)?"
)
OUTLINE_ITEM = re.compile(r"(\t+)-(?:\s|\Z)")
# A tag ends at white space, or at any punctuation but - / and _. Logseq also has #[[two words]].
TAG = re.compile(
    r"#(?<!\S#)(?:\[\[([^\[\]\n]+)\]\]|([^\s\0-,.:-@\[-^`{-~\u2010-\u2027、。，！？]+))"
)


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    line: int  # Counted from 0, front matter included.


def without_code(text: str) -> str:
    """`text` with its code overwritten, so that positions in one are positions in the other."""
    start = bounds(text)[2]
    body = re.sub(r"\r(?!\n)", "\n", text[start:])
    prose = body
    # The parser would triple the time to index, so it sees only notes that patterns cannot settle.
    if _may_hold_code(body):
        prose = PLAIN_FENCE.sub(lambda code: "\n" * len(code[0]), body)
        if _may_hold_code(TIGHT_LIST.sub("", prose)):
            prose = without_code_blocks(body)
    if "`" in prose:
        prose = SPAN.sub(lambda code: "`" * len(code[0]), prose)
    return text[:start] + prose


def without_code_blocks(body: str) -> str:
    lines = lines_of(body)
    for token in _blocks(lines):
        if token.type in ("fence", "code_block") and token.map:
            for number in range(*token.map):
                lines[number] = "\n" * len(lines[number])
    return "".join(lines)


def inline_tags(prose: str) -> list[str]:
    tags = (long or short for long, short in TAG.findall(prose))
    return [tag for tag in tags if not tag.isdigit()]  # "#12" is an issue, not a tag.


def headings(text: str) -> list[Heading]:
    start = bounds(text)[2]
    offset = len(lines_of(text[:start]))
    tokens = _blocks(lines_of(text[start:]))
    return [
        Heading(int(token.tag[1]), tokens[number + 1].content, offset + token.map[0])
        for number, token in enumerate(tokens)
        if token.type == "heading_open" and token.map
    ]


def outline(text: str) -> str:
    return "".join(f"{'#' * each.level} {each.text}\n" for each in headings(text))


def section(text: str, heading: str) -> str:
    """Each part of `text` under this heading, down to the next one of its level or above."""
    wanted = fold(re.sub(r"^#+ ", "", heading).strip())
    every, lines = headings(text), lines_of(text)
    parts, opened = [], None
    for each in [*every, Heading(0, "", len(lines))]:
        if opened and each.level <= opened.level:
            parts += lines[opened.line : each.line]
            opened = None
        if not opened and fold(each.text) == wanted:
            opened = each
    if not parts:
        names = ", ".join(repr(each.text) for each in every[:30]) or "none"
        raise NoteError(f"The note has no heading {heading!r}. Its headings: {names}.")
    return "".join(parts)


def _may_hold_code(text: str) -> bool:
    return any(sign in text for sign in BLOCK_CODE_SIGNS) and bool(BLOCK_CODE_START.search(text))


def _blocks(lines: list[str]) -> "list[Token]":
    return _parser().parse("".join(_flattened(lines)))


def _flattened(lines: list[str]) -> Iterator[str]:
    """Logseq indents its outline with tabs, in places where CommonMark would see code."""
    indent = ""
    for line in lines:
        if item := OUTLINE_ITEM.match(line):
            indent = item[1]
        elif line.strip() and not line.startswith(indent):
            indent = ""
        yield line.removeprefix(indent)


@functools.cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # A start with a fresh index never needs it.

    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100}).disable("inline")
    parser.parse("a\n")  # It compiles its rules on first use, which two threads must not race to.
    return parser
