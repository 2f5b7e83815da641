import contextlib
import os
import shutil
import sqlite3
import threading
import time

import pytest
import watchfiles

from pkb.notes import index
from pkb.notes.edits import append
from pkb.notes.errors import NoteExists
from tests.pkb.notes.folders import files_in, fill, found


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextlib.contextmanager
def watched(vault):
    stop = threading.Event()
    thread = threading.Thread(target=vault.watch, args=(stop, lambda *_: None))
    thread.start()
    try:
        eventually(lambda: vault.index.watchers)
        vault.select()
        yield vault
    finally:
        stop.set()
        thread.join()


def test_reading_and_indexing_write_nothing_into_the_folder(make, root):
    vault = make({"a": "---\nzip: 01234\n---\n[[b]]", "b": ""})
    before = files_in(root), root.stat().st_mtime_ns
    with watched(vault):
        assert vault.links("a").outgoing == ["b"]
    assert (files_in(root), root.stat().st_mtime_ns) == before


def test_our_own_changes_show_at_once_in_every_process(make):
    ours, theirs = make({"Old": ""}), make()
    for vault in ours, theirs:
        vault.index.watchers.add("a watcher that never reports")
        vault.select()
    ours.create("a", "heron")
    assert found(theirs, "heron") == ["a"]
    ours.edit("a", lambda text: append(text, "egret"))
    ours.move("a", "b")
    assert found(theirs, "egret") == ["b"]
    ours.delete("b")
    assert found(theirs, "egret") == []
    ours.undo()
    assert found(theirs, "egret") == ["b"]
    with pytest.raises(NoteExists):
        ours.create("OLD", "")


def test_a_rename_that_changes_only_the_case_leaves_no_twin(make, root):
    vault = make({"plan": ""})
    vault.index.watchers.add("a watcher that never reports")
    vault.select()
    (root / "plan.md").rename(root / "Plan.md")
    vault.index.mark_stale(["Plan.md"])  # A case-blind disk never says that plan.md is gone.
    assert vault.select() == ["Plan"]


def test_an_editor_s_changes_show(make, root):
    with watched(make({"a": "one", "sub/b": "two"})) as vault:
        (root / "a.md~").write_bytes(b"heron")  # As vim saves.
        os.replace(root / "a.md~", root / "a.md")
        eventually(lambda: found(vault, "heron") == ["a"])
        (root / "sub").rename(root / "moved")
        eventually(lambda: vault.select() == ["a", "moved/b"])
        fill(root, {"moved/b": "egret", "new/deep/c": "egret", ".trash/d": "egret"})
        eventually(lambda: sorted(found(vault, "egret")) == ["moved/b", "new/deep/c"])
        shutil.rmtree(root / "new")
        fill(root, {f"many/{number}": "" for number in range(300)})
        eventually(lambda: len(vault.select()) == 302 and found(vault, "egret") == ["moved/b"])
        assert vault.index.watchers


def test_a_restart_reads_only_what_changed_while_it_was_off(make, root, monkeypatch):
    first = make({"same": "", "edited": "aaaaa", "gone": "heron"})
    for path in root.iterdir():
        os.utime(path, (0, 1e9))
    first.select()
    time.sleep(0.05)
    fill(root, {"edited": "heron", "new": "heron"})
    if os.name != "nt":  # The same size and time, as some sync tools leave a file.
        os.utime(root / "edited.md", (0, 1e9))
    (root / "gone.md").unlink()
    read, entry_for = [], index.entry_for
    monkeypatch.setattr(index, "entry_for", lambda note: read.append(note.id) or entry_for(note))
    assert sorted(found(make(), "heron")) == sorted(read) == ["edited", "new"]


def run(path, sql):
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.executescript(sql)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b"not a database" * 100),
        lambda path: os.truncate(path, 5000),
        lambda path: path.write_bytes(path.read_bytes()[:4096] + b"\xff" * 40_000),
        lambda path: run(path, "DELETE FROM words; PRAGMA user_version = 0"),
        lambda path: run(path, "DROP TABLE words"),
    ],
    ids=["garbage", "truncated", "pages", "older", "table"],
)
def test_a_corrupt_or_older_index_is_rebuilt(make, root, pkb_home, damage, caplog):
    first = make({"a": "heron"})
    os.utime(root / "a.md", (0, 1e9))
    first.select()
    first.close()
    damage(*pkb_home.rglob("index.sqlite"))
    assert found(make(), "heron") == ["a"]
    assert "in memory" not in caplog.text


def test_with_nowhere_to_keep_an_index_search_still_works(make, tmp_path, monkeypatch):
    (tmp_path / "file").write_bytes(b"")
    monkeypatch.setenv("PKB_HOME", str(tmp_path / "file"))
    assert found(make({"a": "heron"}), "heron") == ["a"]


def test_a_folder_that_cannot_be_watched_is_looked_over_instead(make, root, monkeypatch):
    def refuse(*args, **kwargs):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr(watchfiles, "watch", refuse)
    vault = make({"a": ""})
    vault.index.expect_work()
    vault.watch(threading.Event(), print)
    fill(root, {"b": ""})
    assert vault.index.progress is None
    assert vault.select() == ["a", "b"]
