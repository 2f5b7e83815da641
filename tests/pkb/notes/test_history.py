import contextlib
import errno
import itertools
import os
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from pkb.notes import history, sharing
from pkb.notes.edits import append, replace_once
from pkb.notes.errors import NoteError
from pkb.notes.properties import set_properties
from tests.pkb.notes.folders import files_in, fill, found

NOTES = {"a": "\ufeff---\r\nk: v\r\n---\r\ntext [[a]]\r\n", "b": "[[a]]", "sub/c": "[a](../a.md)"}
CHANGES = {
    "write": lambda vault: vault.create("new", "text"),
    "append": lambda vault: vault.edit("a", lambda text: append(text, "more")),
    "edit": lambda vault: vault.edit("a", lambda text: replace_once(text, "text", "other")),
    "properties": lambda vault: vault.edit("a", lambda text: set_properties(text, {"k": 1})),
    "move": lambda vault: vault.move("a", "sub/new"),
    "delete": lambda vault: vault.delete("a"),
}
every_change = pytest.mark.parametrize("change", CHANGES)
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions, signals and limits")


@every_change
def test_undo_survives_a_restart(make, root, change):
    vault = make(NOTES)
    before = files_in(root)
    CHANGES[change](vault)
    assert files_in(root) != before
    make().undo()
    assert files_in(root) == before
    with pytest.raises(NoteError, match="no change to undo"):
        vault.undo()


@every_change
def test_undo_refuses_to_discard_a_later_edit(make, root, change):
    vault = make(NOTES)
    CHANGES[change](vault)
    fill(root, {{"write": "new", "move": "b"}.get(change, "a"): "typed in an editor"})
    edited = files_in(root)
    with pytest.raises(NoteError, match="has changed since"):
        vault.undo()
    assert files_in(root) == edited


def test_undo_goes_back_change_by_change(make, root):
    vault, states = make(NOTES), []
    for change in "append", "edit", "properties", "write", "move":
        states.append(files_in(root))
        CHANGES[change](vault)
    for state in reversed(states):
        vault.undo()
        assert files_in(root) == state


def test_undo_removes_only_the_folders_that_the_change_made(make, root):
    vault = make({"a": ""})
    (root / "empty").mkdir()
    before = set(root.rglob("*"))
    vault.create("empty/x/y/new", "")
    vault.move("a", "z/")
    vault.undo("z/a.md")
    vault.undo()
    assert set(root.rglob("*")) == before


@every_change
def test_on_windows_a_change_waits_for_a_file_that_is_in_use(make, root, monkeypatch, change):
    vault = make(NOTES)
    before = files_in(root)

    def busy_at_first(real):
        busy = itertools.cycle([True, False])

        def call(path, *args, **kwargs):
            if str(args[0] if args else path).endswith(".md") and next(busy):
                raise PermissionError(errno.EACCES, "The file is in use")
            return real(path, *args, **kwargs)

        return call

    monkeypatch.setattr(sharing, "OPEN_FILES_ARE_LOCKED", True)
    for name in "replace", "rename", "unlink":
        monkeypatch.setattr(Path, name, busy_at_first(getattr(Path, name)))
    CHANGES[change](vault)
    assert files_in(root) != before
    vault.undo()
    assert files_in(root) == before


def test_a_deleted_note_outlasts_the_rest_of_the_history(make, monkeypatch):
    monkeypatch.setattr(history, "KEPT", 2)
    vault = make(NOTES)
    vault.delete("b")
    for number in range(4):
        vault.create(f"n{number}", "")
    with pytest.raises(NoteError, match="Last deleted: 'b'"):
        vault.undo("bee")
    assert vault.undo("b") == "delete b"
    assert vault.read("b").text == "[[a]]"
    with pytest.raises(NoteError, match="no change to 'n0'"):
        vault.undo("n0")


def test_an_edit_keeps_the_byte_order_mark_and_the_line_ends(make, root):
    CHANGES["append"](make(NOTES))
    assert (root / "a.md").read_bytes() == f"{NOTES['a']}more\r\n".encode()


@posix
@every_change
def test_permissions_are_kept(make, root, change):
    vault = make(NOTES)
    (root / "a.md").chmod(0o640)
    CHANGES[change](vault)
    if change != "delete":
        assert vault.path("sub/new" if change == "move" else "a").stat().st_mode & 0o777 == 0o640
    vault.undo()
    assert (root / "a.md").stat().st_mode & 0o777 == 0o640


def test_a_read_only_note_stops_a_move_before_it_starts(make, root):
    vault = make(NOTES)
    (root / "sub/c.md").chmod(0o444)
    before = files_in(root)
    with pytest.raises(NoteError, match=r"sub/c\.md is read-only"):
        CHANGES["move"](vault)
    assert files_in(root) == before


def test_a_change_from_a_stale_read_is_a_conflict(make, root):
    vault = make({"a": "one"})
    version = vault.read("a").version
    fill(root, {"a": "two"})
    with pytest.raises(NoteError, match="Conflict"):
        vault.edit("a", str.upper, version)
    with pytest.raises(NoteError, match="Conflict"):
        vault.delete("a", version)
    assert vault.edit("a", str.upper, vault.read("a").version).text == "TWO"


def test_an_editor_that_saves_during_a_change_wins(make, root):
    def slow_change(text):
        fill(root, {"a": "the editor's"})
        return "ours"

    with pytest.raises(NoteError, match="someone else"):
        make({"a": "one"}).edit("a", slow_change)
    assert files_in(root) == {"a.md": b"the editor's"}


def test_a_history_from_a_newer_release_is_left_alone(make, pkb_home):
    make().create("a", "")
    [path] = pkb_home.rglob("history.sqlite")
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(NoteError, match="newer pkb"):
        make().undo()


@pytest.mark.parametrize("stays_full", [False, True])
@pytest.mark.parametrize("room", [0, 1, 2])
def test_a_disk_that_fills_during_a_move(make, root, monkeypatch, room, stays_full):
    vault, writes = make(NOTES), itertools.count()
    before = files_in(root)

    def fsync(_):
        if (number := next(writes)) == room or (stays_full and number > room):
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(NoteError, match="No space left") as refusal:
            CHANGES["move"](vault)
    if stays_full and room:
        assert "Call undo" in str(refusal.value)
        vault.undo()
    assert files_in(root) == before


@posix
@every_change
def test_a_disk_with_no_room_even_for_the_history(make, root, change):
    import resource

    vault = make(NOTES)
    before, limits = files_in(root), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
    try:
        with pytest.raises(NoteError, match="disk is full"):
            CHANGES[change](vault)
        hits = found(vault, "text")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert hits == ["a"]
    assert files_in(root) == before
    CHANGES[change](vault)


# For each line it reads, forks a child that is killed just before its nth step on the disk.
CRASHER = """
import itertools, os, signal, sys
from pathlib import Path
import filelock, pathvalidate, yaml
from pkb.notes.vault import Vault

def crash(root, change, nth):
    steps = itertools.count()
    def watch(event, arguments):
        on_disk = event in ("open", "os.rename", "os.remove", "os.chmod")
        if on_disk and str(arguments[0]).startswith(root) and next(steps) == nth:
            os.kill(os.getpid(), signal.SIGKILL)
    vault = Vault(Path(root))
    vault.select()
    sys.addaudithook(watch)
    {
        "write": lambda: vault.create("new", "text"),
        "edit": lambda: vault.edit("a", str.upper),
        "move": lambda: vault.move("a", "sub/new"),
        "delete": lambda: vault.delete("a"),
        "undo": vault.undo,
    }[change]()

for line in sys.stdin:
    if not os.fork():
        crash(sys.argv[1], sys.argv[2], int(line))
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@posix
@pytest.mark.parametrize("change", ["write", "edit", "move", "delete", "undo"])
def test_kill_9_at_any_step_leaves_notes_whole_and_the_change_undoable(make, root, change):
    vault = make(NOTES)
    before, seen = files_in(root), set()
    command = [sys.executable, "-c", CRASHER, str(vault.root), change]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        for nth in itertools.count():
            if change == "undo":
                CHANGES["move"](vault)
            first = files_in(root)
            print(nth, file=run.stdin, flush=True)
            code = int(run.stdout.readline())
            last = files_in(root)
            seen |= {data for file, data in last.items() if file.endswith(".md")}
            with contextlib.suppress(NoteError):  # Killed early, there is nothing to undo.
                vault.undo()
            assert files_in(root) == before
            if code == 0:
                break
            assert code == -signal.SIGKILL
    assert nth > 1
    assert first != last
    assert seen <= {*first.values(), *last.values()}
