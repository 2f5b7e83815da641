"""The notes in one folder. Every method blocks, and may be called from any thread or process."""

import hashlib
import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from pkb.notes import graph, home, queries, watching
from pkb.notes.errors import NoteError, NoteExists
from pkb.notes.folder import Folder
from pkb.notes.history import History, Step
from pkb.notes.index import EVERYTHING, Index
from pkb.notes.note import Note, encode, id_of


class Vault:
    def __init__(self, root: Path) -> None:
        self._folder = Folder(root)
        self.root = self._folder.root
        name = hashlib.sha256(os.fsencode(os.path.normcase(self.root))).hexdigest()[:16]
        self.index = Index(self._folder, home.cache_folder() / name / "index.sqlite")
        self._history = History(self._folder, home.data_folder() / name / "history.sqlite")

    def watch(self, stop: threading.Event, tell: watching.Listener) -> None:
        """Keep the index fresh until `stop` is set. Without this, each query scans the folder."""
        watching.watch(self.root, self.index, stop, tell)

    def close(self) -> None:
        """Let a change under way finish, and close the files. They open again when needed."""
        self._history.close()
        self.index.close()

    def path(self, note_id: str) -> Path:
        """Where an existing note is on disk. Never outside the folder."""
        return Path(self._folder.path(self._find(note_id)))

    def read(self, note_id: str) -> Note:
        try:
            return self._folder.read(f"{note_id}.md")
        except NoteError:  # The id may be spelled another way. If not, this says what is wrong.
            return self._folder.read(self._folder.find(note_id))

    def select(
        self, *, tag: str | None = None, folder: str | None = None, query: str | None = None
    ) -> list[str]:
        """The ids of the readable notes that pass every filter, sorted."""
        return self.index.query(queries.ids, queries.Filters(tag, folder), query)

    def links(self, note_id: str) -> graph.Links:
        return self.index.query(graph.links_of, self._folder.read(self._find(note_id)))

    def free_file(self, title: str) -> str:
        """The file that a new note of this title would get, unless the title is bad or taken."""
        file = self._folder.new_file(title)
        # Listing a folder takes longer the more it holds, so the index is asked first.
        surely_free = self.index.spellings(id_of(file)) == [] and not self._folder.holds(file)
        if not surely_free and (taken := self._folder.spelling(file)):
            raise NoteExists(
                f"A note named {id_of(taken)!r} exists already, and was left as it is. "
                "Choose another title, or change that note with append_note or edit_note."
            )
        return file

    def create(self, title: str, body: str) -> str:
        """Write a new note, and return its id."""
        data = encode(body)
        with self._history.locked():
            file = self.free_file(title)
            self._apply("write", file, [Step(file, None, data)])
        return id_of(file)

    def edit(self, note_id: str, change: Callable[[str], str], version: str | None = None) -> Note:
        """Replace a note's text with `change(text)`. No other process can write in between."""
        with self._history.locked():
            old = self._current(note_id, version)
            new = old.rewritten(change(old.text))
            if new.data != old.data:
                self._apply("edit", old.file, [Step(old.file, old.data, new.data)])
        return new

    def delete(self, note_id: str, version: str | None = None) -> str:
        with self._history.locked():
            note = self._current(note_id, version)
            self._apply("delete", note.file, [Step(note.file, note.data, None)])
        return note.id

    def move(self, note_id: str, to: str) -> tuple[str, list[str]]:
        """Move a note. Returns its new id, and the ids of the notes whose links were changed."""
        self.index.query(queries.problems)  # Wait for the index before holding up other writers.
        with self._history.locked():
            note = self._current(note_id, None)
            to += note.id.rpartition("/")[2] if to.endswith("/") else ""
            file = self._folder.new_file(to)
            if file == note.file or self._folder.spelling(file) != note.file:
                self.free_file(to)  # Only a change of letter case may land on the note itself.
            self.index.mark_stale([EVERYTHING])  # A link typed a moment ago must follow too.
            steps = self.index.query(graph.relinking, self._folder, note, id_of(file))
            self._apply("move", file, steps, moved_from=note.file)
        return id_of(file), [id_of(file if s.file == note.file else s.file) for s in steps]

    def undo(self, note_id: str | None = None) -> str:
        """Take back the last change, or the last to one note, and say what it was."""
        with self._history.locked():
            what, files = self._history.undo(note_id or None)
            self.index.written(files)
        return what

    def _find(self, note_id: str) -> str:
        file = f"{note_id}.md"
        if file in (self.index.spellings(note_id) or ()) and self._folder.holds(file):
            return file
        return self._folder.find(note_id)

    def _current(self, note_id: str, version: str | None) -> Note:
        note = self._folder.read(self._find(note_id))
        if version and version != note.version:
            raise NoteError(
                f"Conflict: {note.id!r} has changed since version {version} was read, "
                "so it was left as it is. Read it again, and redo the change."
            )
        return note

    def _apply(
        self, action: str, file: str, steps: Sequence[Step], moved_from: str | None = None
    ) -> None:
        self._history.apply(action, file, steps, moved_from)
        self.index.written([file, moved_from or file, *(step.file for step in steps)])
