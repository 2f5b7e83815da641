"""Edits to a note's text. Each leaves every other character as it was."""

import re

from pkb.notes.errors import NoteError
from pkb.notes.note import LINE_END, with_line_ends_of


def append(text: str, addition: str) -> str:
    if not addition:
        raise NoteError("There is nothing to append. Give some text.")
    before = "\n" if text and text[-1] not in "\r\n" else ""
    after = "\n" if addition[-1] not in "\r\n" else ""
    return text + with_line_ends_of(text, before + addition + after)


def replace_once(text: str, find: str, replacement: str) -> str:
    """Replace the one place that holds `find`, whichever line ends either of them uses."""
    if not find:
        raise NoteError("`find` is empty. Give the text to replace, or use append_note.")
    plain, wanted = LINE_END.sub("\n", text), LINE_END.sub("\n", find)
    start = plain.find(wanted)
    if start < 0:
        raise NoteError("The note does not hold that text. Read it again, and copy it exactly.")
    if (again := plain.find(wanted, start + 1)) >= 0:
        first, second = (plain.count("\n", 0, place) + 1 for place in (start, again))
        raise NoteError(
            f"That text is in the note more than once (lines {first} and {second}). "
            "Add the words around it to `find`."
        )
    start, end = _position_in(text, start), _position_in(text, start + len(wanted))
    return text[:start] + with_line_ends_of(text, replacement) + text[end:]


def _position_in(text: str, plain_position: int) -> int:
    """Turn a position that counts CRLF as one character into one that counts it as two."""
    position = plain_position
    for pair in re.finditer("\r\n", text):
        if pair.start() >= position:
            break
        position += 1
    return position
