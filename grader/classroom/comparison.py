"""Two versions of a file, side by side on a page."""

import difflib
from pathlib import Path

import jinja2


def side_by_side(left: list[str], right: list[str], names: tuple[str, str]) -> str:
    blocks = [
        (kind, [enumerate(left[i:i_end], i + 1), enumerate(right[j:j_end], j + 1)])
        for kind, i, i_end, j, j_end in difflib.SequenceMatcher(None, left, right).get_opcodes()
    ]
    text = Path(__file__).with_name("comparison.html").read_text(encoding="utf-8")
    template: jinja2.Template = jinja2.Template(text, autoescape=True, trim_blocks=True)
    return template.render(names=names, blocks=blocks, same=left == right)
