"""Two versions of a file, side by side on a page."""

import difflib

from grader.classroom import pages


def side_by_side(left: list[str], right: list[str], names: tuple[str, str]) -> str:
    blocks = [
        (kind, [enumerate(left[i:i_end], i + 1), enumerate(right[j:j_end], j + 1)])
        for kind, i, i_end, j, j_end in difflib.SequenceMatcher(None, left, right).get_opcodes()
    ]
    return pages.render("comparison.html", names=names, blocks=blocks, same=left == right)
