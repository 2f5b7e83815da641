"""What lesson 05's checks run in the student's process. All its files are in scratch space."""

import errno
import functools
import os
import sys
import tempfile
from collections import UserDict
from contextlib import suppress
from pathlib import Path

from grader.student import bridge

watchers = []


class Unreadable(UserDict):
    """Notes that exist, and raise when they are read."""

    def __getitem__(self, note_id):
        raise super().__getitem__(note_id)


async def serve_unreadable(homework, line, notes, fault, detail):
    error = {
        "encoding": UnicodeDecodeError("utf-8", b"caf\xe9", 3, 4, "unexpected end of data"),
        "denied": PermissionError(errno.EACCES, "Permission denied", detail),
        "disk": OSError(errno.EIO, "Input/output error", detail),
        "bug": ValueError(detail),
    }[fault]
    await bridge.serve(homework, line, Unreadable(dict.fromkeys(notes, error)))


async def serve_folder(homework, line, files, links, refuse):
    """Lay out `files` and `links` in a new folder, and serve the `notes` folder within it.

    The first message on the line says where that is. The result says what became of the files.
    `refuse` is the step that the system will not allow: "rename", "chmod" or None.
    """
    base = Path(tempfile.mkdtemp(dir=".")).resolve()
    (base / "notes").mkdir()
    for name, text in files.items():
        (base / name).parent.mkdir(parents=True, exist_ok=True)
        (base / name).write_bytes(text.encode("utf-8"))
        (base / name).chmod(0o640)
    made = [name for name, target in links.items() if link(base / name, base / target)]
    await line.send({"base": base.as_posix(), "links": made, "old_modes": modes(base, made)})
    steps = []
    watch_files()
    watchers.append(functools.partial(note_step, base, steps, refuse))
    try:
        await bridge.serve(homework, line, homework.Folder(base / "notes"))
    finally:
        watchers.clear()
    texts = {name: read(base / name) for name in modes(base, made)}
    return {"files": texts, "modes": modes(base, made), "steps": steps}


def link(path, target):
    """Make a link if this machine can. Windows may refuse a symlink, yet allow a junction."""
    with suppress(OSError):
        path.symlink_to(target, target_is_directory=target.is_dir())
        return True
    if sys.platform == "win32" and target.is_dir():
        import _winapi

        with suppress(OSError):
            _winapi.CreateJunction(str(target), str(path))
            return True
    return False


def modes(base, links):
    """The permissions of each real file under `base`, by its name."""
    found = {}
    for path in base.rglob("*"):
        name = path.relative_to(base).as_posix()
        if path.is_file() and not any(path.is_relative_to(base / each) for each in links):
            found[name] = path.stat().st_mode & 0o777
    return found


def read(path):
    return Path(path).read_bytes().decode("utf-8", errors="replace")


@functools.cache  # An audit hook cannot be removed, so add only one.
def watch_files():
    """Python raises an audit event before each file operation, whichever function asked for it."""

    def hook(event, arguments):
        for watcher in watchers:
            watcher(event, arguments)

    sys.addaudithook(hook)


def note_step(base, steps, refuse, event, arguments):
    def name(path):
        full = Path(os.fsdecode(path)).resolve()
        return (full.relative_to(base) if full.is_relative_to(base) else full).as_posix()

    match event, arguments:
        case "open", (path, _, flags) if flags & (os.O_WRONLY | os.O_RDWR):
            if not isinstance(path, int):
                steps.append({"did": "write", "file": name(path)})
        case "os.remove", (path, _):
            steps.append({"did": "remove", "file": name(path)})
        case "os.rename", (path, to, _, _):
            steps.append({"did": "rename", "file": name(path), "to": name(to), "text": read(path)})
            if refuse == "rename":  # As Windows does while another program has the note open.
                raise PermissionError(errno.EACCES, "The file is in use")
        case "os.chmod", _ if refuse == "chmod":  # As some network drives do.
            raise PermissionError(errno.EPERM, "Operation not permitted")
