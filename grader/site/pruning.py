"""Fit the site to a handout, so that it builds strictly without the files that were left out."""

import re
from pathlib import Path

from grader.course import read_text
from grader.site import contents

LINK = re.compile(r"\[([^\[\]]*)\]\(([\w./-]+\.md)(?:#[^)]*)?\)(?:\{[^}]*\})?")
INCLUDE = re.compile(r'^( *)--8<-- "([^":]+)[^"]*"$', re.MULTILINE)
NAVIGATION_ENTRY = re.compile(r"^ *- .*: ([\w/-]+\.md)\n", re.MULTILINE)
EMPTY_SECTION = re.compile(r"^( *)- [^:\n]*:\n(?!\1 )", re.MULTILINE)


def prune(root: Path) -> None:
    """Rewrite the copy at `root` so that nothing lists, links to or includes what it lacks."""
    contents.update(root)
    for page in root.glob("lessons/**/*.md"):
        page.write_text(_pruned_page(page, root), encoding="utf-8", newline="\n")
    settings = root / "mkdocs.yml"
    text = NAVIGATION_ENTRY.sub(
        lambda entry: entry[0] if (root / "lessons" / entry[1]).exists() else "",
        read_text(settings),
    )
    settings.write_text(EMPTY_SECTION.sub("", text), encoding="utf-8", newline="\n")


def _pruned_page(page: Path, root: Path) -> str:
    def link(found: re.Match[str]) -> str:
        return found[0] if (page.parent / found[2]).exists() else found[1]

    def include(found: re.Match[str]) -> str:
        return found[0] if (root / found[2]).exists() else f"{found[1]}(Left out of this copy.)"

    return INCLUDE.sub(include, LINK.sub(link, read_text(page)))
