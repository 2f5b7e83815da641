"""List the files in a folder or an archive. Nothing is ever unpacked to disk."""

import gzip
import io
import os
import re
import stat
import tarfile
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from grader.course import CourseError

ARCHIVE = re.compile(r"\.(zip|tar|tar\.gz|tgz)$", re.I)
CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "Thumbs.db", "desktop.ini"}
MAX_ARCHIVE_BYTES = 200_000_000  # One student's archive, packed or unpacked.
MAX_MEMBERS = 20_000


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    open: Callable[[], IO[bytes]] | None  # None for a folder, and for a link: none is followed.

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_archive(self) -> bool:
        return self.open is not None and ARCHIVE.search(self.parts[-1]) is not None

    def read(self, limit: int) -> bytes:
        """The content, or `limit` + 1 bytes of it if there is more."""
        assert self.open is not None
        try:
            with self.open() as stream:
                return stream.read(limit + 1)
        except Exception as error:  # A damaged or locked archive fails in a dozen ways.
            raise CourseError(f"{self.path} cannot be read: {error}") from None


def on_disk(path: Path, parts: tuple[str, ...]) -> File:
    return File(parts, lambda: path.open("rb"))


def in_download(path: Path) -> list[File]:
    """All that the instructor pointed at: a folder, or a zip of any size."""
    try:
        if path.is_dir():
            return list(_in_folder(path, ()))
        # macOS writes names in UTF-8 without saying so.
        return _without_clutter(_in_zip(zipfile.ZipFile(path, metadata_encoding="utf-8")))
    except UnicodeDecodeError:
        raise CourseError(
            f"The names in {path} are not UTF-8. Unpack it, and name the folder instead."
        ) from None
    except (OSError, zipfile.BadZipFile) as error:
        raise CourseError(f"{path} is neither a folder nor a zip that opens: {error}") from None


def in_archive(archive: File, names: str = "cp437") -> list[File]:
    """The files in one student's archive, with the archive's own path in front of theirs.

    `names` is the encoding of the names in a zip that does not say. No name fails in the default.
    """
    content = archive.read(MAX_ARCHIVE_BYTES)
    try:
        _within_limits(len(content), 0)
        if archive.parts[-1].lower().endswith(".zip"):
            opened = zipfile.ZipFile(io.BytesIO(content), metadata_encoding=names)
            _within_limits(sum(m.file_size for m in opened.filelist), len(opened.filelist))
            members = list(_in_zip(opened))
        else:
            members = list(_in_tar(content))
        if escape := next((m for m in members if ".." in m.parts), None):
            raise ValueError(f"it holds the path {escape.path}, which leads outside it")
    except Exception as error:
        raise CourseError(f"{archive.path} was not opened: {error}.") from None
    return [replace(m, parts=archive.parts + m.parts) for m in _without_clutter(iter(members))]


def _within_limits(size: int, members: int) -> None:
    if size > MAX_ARCHIVE_BYTES or members > MAX_MEMBERS:
        limits = f"{MAX_ARCHIVE_BYTES // 10**6} MB or {MAX_MEMBERS:,} files"
        raise ValueError(f"it unpacks to more than {limits}")


def _in_folder(folder: Path, parts: tuple[str, ...]) -> Iterator[File]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if _is_clutter(entry.name):
            continue
        path, below = Path(entry.path), parts + _parts(entry.name)
        yield on_disk(path, below) if entry.is_file(follow_symlinks=False) else File(below, None)
        if entry.is_dir(follow_symlinks=False) and os.access(path, os.R_OK | os.X_OK):
            yield from _in_folder(path, below)


def _in_zip(archive: zipfile.ZipFile) -> Iterator[File]:
    def open_member(member: zipfile.ZipInfo) -> IO[bytes]:
        # Python inflates the other methods whole, however little is asked for.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is not packed in the ordinary zip way")
        return archive.open(member)

    for member in archive.filelist:
        is_file = not member.is_dir() and not stat.S_ISLNK(member.external_attr >> 16)
        yield File(_parts(member.filename), partial(open_member, member) if is_file else None)


def _in_tar(content: bytes) -> Iterator[File]:
    if content.startswith(b"\x1f\x8b"):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_ARCHIVE_BYTES + 1)
    size = 0
    with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
        for count, member in enumerate(archive):
            size += member.size
            _within_limits(max(size, len(content)), count)
            stream = archive.extractfile(member) if member.isfile() else None
            yield File(_parts(member.name), partial(io.BytesIO, stream.read()) if stream else None)


def _parts(name: str) -> tuple[str, ...]:
    text = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    return tuple(part for part in re.split(r"[/\\]", text) if part not in ("", "."))


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in CLUTTER


def _without_clutter(files: Iterator[File]) -> list[File]:
    return [file for file in files if file.parts and not any(map(_is_clutter, file.parts))]
