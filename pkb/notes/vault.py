"""The notes in one folder."""

from dataclasses import dataclass
from pathlib import Path

from pkb.notes.errors import NoteError, NoteExists, UnknownNote


@dataclass(frozen=True)
class Note:
    id: str
    text: str

    @property
    def body(self) -> str:
        return self.text


class Vault:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def path(self, note_id: str) -> Path:
        """Where an existing note is on disk. Never outside the folder."""
        path = (self.root / f"{note_id}.md").resolve()
        if not (path.is_relative_to(self.root) and path.is_file()):
            raise UnknownNote(f"unknown note id: {note_id}")
        return path

    def select(
        self, *, tag: str | None = None, folder: str | None = None, query: str | None = None
    ) -> list[str]:
        """The ids of the notes that pass every filter, sorted. Blocks: call it in a thread."""
        ids = sorted(p.relative_to(self.root).as_posix()[:-3] for p in self.root.rglob("*.md"))
        return [
            note_id
            for note_id in ids
            if (not folder or note_id.startswith(folder.strip("/") + "/"))
            and (not tag or f"#{tag}" in self.read(note_id).text)
            and (not query or query in self.read(note_id).text)
        ]

    def read(self, note_id: str) -> Note:
        return Note(note_id, self.path(note_id).read_bytes().decode("utf-8-sig"))

    def create(self, title: str, body: str) -> str:
        path = (self.root / f"{title}.md").resolve()
        if not title.strip() or path.parent != self.root:
            raise NoteError("A title needs some plain words.")
        if path.exists():
            raise NoteExists(f"A note named {title!r} exists already.")
        path.write_bytes(body.encode())
        return title
