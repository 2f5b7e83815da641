"""One note, as it was on disk at one moment."""

import codecs
import hashlib
import re
import unicodedata
from dataclasses import dataclass

from pkb.notes.errors import NoteError

MAX_BYTES = 5_000_000
LINE_END = re.compile(r"\r\n|\r|\n")


def fold(name: str) -> str:
    """Names that differ only in case or in Unicode form are one name, as on macOS and Windows."""
    return unicodedata.normalize("NFC", name.casefold())


def id_of(file: str) -> str:
    return file[: -len(".md")]


def encode(text: str) -> bytes:
    """The bytes to store for `text`, unless pkb could not read them back."""
    try:
        data = text.encode()
    except UnicodeEncodeError:
        raise NoteError("The text holds half of a surrogate pair. Remove it.") from None
    if b"\0" in data:
        raise NoteError("The text holds a NUL character. Remove it.")
    if len(data) > MAX_BYTES:
        raise NoteError(f"The note would pass the limit of {MAX_BYTES:,} bytes. Split it.")
    return data


@dataclass(frozen=True)
class Note:
    file: str  # The path in the folder, with forward slashes and its extension.
    data: bytes
    text: str

    @classmethod
    def decode(cls, file: str, data: bytes) -> "Note":
        if len(data) > MAX_BYTES:
            raise NoteError(f"{file} is over the limit of {MAX_BYTES:,} bytes. Split it.")
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise NoteError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
        if "\0" in text:  # UTF-16 can pass for UTF-8, but for these.
            raise NoteError(f"{file} is not UTF-8 text, or holds a NUL. Save it as plain UTF-8.")
        return cls(file, data, text)

    @property
    def id(self) -> str:
        return id_of(self.file)

    @property
    def version(self) -> str:
        """Changes whenever the note does, so that an edit from a stale read can be refused."""
        return hashlib.sha256(self.data).hexdigest()[:12]

    def rewritten(self, text: str) -> "Note":
        """This note with other text, and its byte-order mark if it had one."""
        mark = codecs.BOM_UTF8.decode() if self.data.startswith(codecs.BOM_UTF8) else ""
        return Note(self.file, encode(mark + text), text)


def with_line_ends_of(text: str, addition: str) -> str:
    """`addition`, with the line ends that `text` uses."""
    first = LINE_END.search(text)
    return LINE_END.sub(first[0] if first else "\n", addition)


def lines_of(text: str) -> list[str]:
    """Lines with their ends. `str.splitlines` also splits at characters where Markdown does not."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)
