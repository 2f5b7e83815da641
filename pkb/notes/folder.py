"""The way from an id to a file. No path leaves the folder, enters a dot-folder or is a link."""

import contextlib
import difflib
import os
import posixpath
import re
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

from pkb.notes.errors import NoteError, UnknownNote
from pkb.notes.links import name_of, page_name
from pkb.notes.note import MAX_BYTES, Note, fold, id_of
from pkb.notes.sharing import when_free

MAX_NAME_BYTES = 240  # File systems stop at 255.
MAX_PATH_LENGTH = 1000
# Windows reads a backslash as a separator, and a colon as a drive or a hidden stream.
FORBIDDEN = re.compile(r"[\0\\:\ud800-\udfff]" if os.name == "nt" else r"[\0\ud800-\udfff]")
# Logseq keeps old copies of its pages here. They are not notes, and a move must not rewrite them.
BACKUPS = re.compile(r"(?:^|/)logseq/(?:bak|version-files)(?:/|$)")


def is_visible(file: str) -> bool:
    """Whether a path stays below the folder and out of `.git` and the like. `..` is a dot-name."""
    return all(part and part[0] != "." for part in file.split("/")) and not BACKUPS.search(file)


def is_note(file: str) -> bool:
    return file[-3:].lower() == ".md"


def as_on_disk(path: Path) -> Path:
    """A whole path in the letter case and Unicode form that the disk has for it."""
    spelled = Path(path.anchor)
    for part in path.parts[1:]:
        spelled /= _name_in(spelled, part) or part
    return spelled


def _name_in(folder: Path | str, name: str) -> str | None:
    try:
        names = os.listdir(folder)
    except OSError:
        return None
    return name if name in names else min((n for n in names if fold(n) == fold(name)), default=None)


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        if sys.platform == "darwin":  # It opens ~/notes as ~/Notes, but reports changes in ~/Notes.
            self.root = as_on_disk(self.root)
        self._prefix = os.path.join(self.root, "")

    def path(self, file: str) -> str:
        """Where `file` is, or would be. Every read and write gets its path here."""
        if len(file) > MAX_PATH_LENGTH:
            raise NoteError(f"{file[:80]}... is longer than {MAX_PATH_LENGTH:,} characters.")
        if not is_visible(file) or FORBIDDEN.search(file):
            raise NoteError(f"{file!r} is not a path to a note. Use an id from list_notes.")
        path = self._prefix + file.replace("/", os.sep)
        if os.path.normcase(os.path.realpath(path)) != os.path.normcase(path):
            raise NoteError(f"{file} is behind a symbolic link, which pkb does not follow.")
        return path

    def read(self, file: str) -> Note:
        try:
            path = self.path(file)
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for ever.
                raise NoteError(f"{file} cannot be read. Check its type and its permissions.")
            with when_free(lambda: open(path, "rb"), seconds=0.1) as opened:
                data = opened.read(-1 if status.st_size <= MAX_BYTES else MAX_BYTES + 1)
        except OSError as error:
            raise NoteError(f"{file} cannot be read ({error.strerror}). Check the file.") from None
        return Note.decode(file, data)

    def holds(self, file: str) -> bool:
        """Whether anything that pkb may touch is at `file`."""
        try:
            return os.path.exists(self.path(file))
        except NoteError:
            return False

    def spelling(self, file: str) -> str | None:
        """`file` as the disk spells it, if it exists in any case or Unicode form."""
        spelled = ""
        for part in file.split("/"):
            if not (name := _name_in(self.path(spelled) if spelled else self.root, part)):
                return None
            spelled = posixpath.join(spelled, name)
        return spelled

    def find(self, note_id: str) -> str:
        """The file of a note, with or without `.md` after its id."""
        if len(note_id) > MAX_PATH_LENGTH:
            raise UnknownNote(f"unknown note id: {note_id[:80]!r}... It is far too long for one.")
        for file in filter(is_note, (f"{note_id}.md", note_id)):
            try:
                if (spelled := self.spelling(file)) and os.path.isfile(self.path(spelled)):
                    return spelled
            except NoteError as error:
                raise UnknownNote(f"unknown note id: {note_id!r}. {error}") from None
        near = ", ".join(map(repr, self._near_misses(note_id)))
        advice = f"Did you mean {near}?" if near else "Find it with search_notes or list_notes."
        raise UnknownNote(f"unknown note id: {note_id!r}. {advice}")

    def _near_misses(self, note_id: str) -> list[str]:
        by_name: dict[str, list[str]] = {}
        for file, _ in self.scan():
            if is_note(file):
                by_name.setdefault(name_of(page_name(file)), []).append(id_of(file))
        name = name_of(page_name(note_id.replace("\\", "/")))
        names = difflib.get_close_matches(name, by_name, cutoff=0.7)
        return [each for name in names for each in sorted(by_name[name])][:5]

    def new_file(self, title: str) -> str:
        """A file for `title` that Linux, macOS and Windows can all hold. `/` separates folders."""
        from pathvalidate import sanitize_filename  # Not needed to start, so not paid for then.

        parts = [part.strip() for part in re.split(r"[/\\]", title)]
        parts[-1] = id_of(parts[-1]) if is_note(parts[-1]) else parts[-1]
        too_long = any(len(part.encode(errors="replace")) > MAX_NAME_BYTES for part in parts)
        if too_long or len(title) > MAX_PATH_LENGTH:
            raise NoteError(f"The title is too long. Keep a name to {MAX_NAME_BYTES} bytes.")
        file = ""
        for number, part in enumerate(parts, start=1):
            name = sanitize_filename(part.replace("\n", " "), platform="universal").strip()
            if not name or "." in (part[0], name[0]):
                raise NoteError(
                    f"{title!r} cannot be a title: no part may be empty or begin with a dot. "
                    "Use one such as 'Ideas' or 'projects/Ideas'."
                )
            if number < len(parts):  # A folder that exists keeps its spelling.
                name = (self.spelling(file + part) or name).rpartition("/")[2] + "/"
            file += name
        self.path(f"{file}.md")
        return f"{file}.md"

    def scan(self, under: str = "") -> Iterator[tuple[str, str]]:
        """Each note at or below `under`, with a signature that changes when its file does.

        What might hide a note, such as a link or a locked folder, comes too: `read` says why.
        """
        if under and not (self.holds(under) and os.path.isdir(self._prefix + under)):
            with contextlib.suppress(NoteError, OSError):
                if parent := posixpath.dirname(under):
                    self.path(parent)
                if is_note(under) or os.path.isdir(self._prefix + under):
                    yield under, _signature(os.lstat(self._prefix + under))
            return
        folders = [under]
        while folders:
            folder = folders.pop()
            parent = f"{folder}/" if folder else ""
            try:
                entries = list(os.scandir(self.path(folder) if folder else self.root))
            except (NoteError, PermissionError):
                yield folder, ""
                continue
            except OSError:  # It went away while we walked.
                continue
            for entry in entries:
                if entry.name[0] == ".":
                    continue
                try:
                    if entry.is_dir(follow_symlinks=False):
                        folders += filter(is_visible, [parent + entry.name])
                    elif is_note(entry.name) or (entry.is_symlink() and entry.is_dir()):
                        yield parent + entry.name, _signature(entry.stat(follow_symlinks=False))
                except OSError:
                    yield parent + entry.name, ""


def _signature(status: os.stat_result) -> str:
    # Sync tools put the modification time back, but cannot set ctime.
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
