import os
import sys
import unicodedata
from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pkb.notes import queries
from pkb.notes.edits import append
from pkb.notes.errors import NoteError, NoteExists, UnknownNote
from pkb.notes.folder import Folder, as_on_disk, is_visible
from pkb.notes.note import MAX_BYTES
from tests.pkb.notes.folders import files_in, fill, found

posix = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and pipes")


@pytest.mark.parametrize(
    ("title", "note_id"),
    [
        ("Plain words", "Plain words"),
        ("笔记 v1.2", "笔记 v1.2"),
        (" padded.md ", "padded"),
        ("a/b: c?", "a/b c"),
        ("a\\b", "a/b"),
        ("CON", "CON_"),
        ("KNOWN/x", "Known/x"),
    ],
)
def test_a_title_becomes_an_id(make, root, title, note_id):
    assert make({"Known/a": ""}).create(title, "body\r\n") == note_id
    assert (root / f"{note_id}.md").read_bytes() == b"body\r\n"


@pytest.mark.parametrize(
    "title", ["", " ", "../x", "..\\x", "/x", "a/../../x", ".git/x", ".x", "?.x", "???", "é" * 200]
)
def test_a_bad_title_is_refused(make, tmp_path, title):
    with pytest.raises(NoteError, match="title"):
        make().create(title, "body")
    assert files_in(tmp_path) == {}


def test_any_title_is_refused_or_safe_on_windows(tmp_path):
    pieces = ["..", "/", "\\", "NUL", "com1", ".", " ", ":", "a", "\0", "\n", "*", ".md", "C:"]

    @given(st.text() | st.lists(st.sampled_from(pieces)).map("".join))
    def check(title):
        try:
            file = Folder(tmp_path).new_file(title)
        except NoteError:
            return
        assert not PureWindowsPath(file).anchor
        for part in file.split("/"):
            assert part[0] != "."
            assert part[-1] not in ". "
            assert min(part) >= " "
            assert not set(part) & set('<>:"\\|?*')
            assert part.split(".")[0].rstrip().upper() not in ("NUL", "COM1")

    check()


@pytest.mark.parametrize("title", ["Café", "CAFÉ", unicodedata.normalize("NFD", "Café"), "Café?"])
def test_a_taken_title_never_replaces_the_note(make, root, title):
    with pytest.raises(NoteExists, match="append_note"):
        make({"Café": "old"}).create(title, "new")
    assert list(files_in(root).values()) == [b"old"]


def test_a_title_below_a_file_is_refused_and_leaves_nothing_to_undo(make, root):
    vault = make()
    (root / "file").write_bytes(b"")
    with pytest.raises(NoteError, match="not made"):
        vault.create("file/x", "")
    with pytest.raises(NoteError, match="no change"):
        vault.undo()


@pytest.mark.parametrize("asked", ["Été/Café", "été/café", "Été/Café.md"])
def test_a_name_is_found_however_it_is_stored(make, root, asked):
    vault = make({unicodedata.normalize("NFD", "Été/Café"): "a"})
    vault.edit(asked, lambda text: append(text, "b"))
    assert vault.read(asked).text == "a\nb\n"
    assert len(files_in(root)) == 1


def test_an_upper_case_extension_is_a_note_too(make, root):
    vault = make()
    (root / "OLD.MD").write_bytes(b"heron")
    assert found(vault, "heron") == ["OLD"]
    assert vault.read("OLD").text == "heron"


@pytest.mark.parametrize("asked", ["meeting notes", "work/meting notes", "play/Meeting notes"])
def test_a_near_miss_gets_a_suggestion(make, asked):
    with pytest.raises(UnknownNote, match=r"Did you mean 'work/Meeting notes'\?"):
        make({"work/Meeting notes": "", "other": ""}).read(asked)


def test_a_logseq_page_name_gets_a_suggestion(make):
    with pytest.raises(UnknownNote, match="Did you mean 'pages/Whiteboard___Bar'"):
        make({"pages/Whiteboard___Bar": ""}).read("Whiteboard/Bar")


def test_logseq_s_backups_are_not_notes(make):
    vault = make({"logseq/bak/pages/a/1": "", "g/logseq/version-files/a": "", "logseq/baking": ""})
    assert vault.select() == ["logseq/baking"]
    assert vault.index.query(queries.problems) == []
    assert not is_visible("logseq/bak/pages/a/1.md")


def test_the_folder_s_own_path_is_spelled_as_on_the_disk(tmp_path):
    (stored := tmp_path / unicodedata.normalize("NFD", "Été") / "Notes").mkdir(parents=True)
    assert str(as_on_disk(tmp_path / "été" / "notes")) == str(stored)


@posix
@pytest.mark.parametrize(
    "note_id",
    ["../secret", "{}/secret", ".git/x", "link", "door/secret", "peek", "a\0", "a/" * 9000, ""],
    ids=lambda note_id: repr(note_id[:12]),
)
def test_no_id_leaves_the_folder_or_enters_a_dot_folder(make, root, tmp_path, note_id):
    vault = make({".git/x": "heron", "a": ""})
    fill(tmp_path, {"secret": "heron"})
    (root / "link.md").symlink_to(tmp_path / "secret.md")
    (root / "peek.md").symlink_to(root / ".git/x.md")
    (root / "door").symlink_to(tmp_path)
    for attempt in vault.read, vault.path, vault.delete, vault.links, lambda n: vault.move(n, "z"):
        with pytest.raises(UnknownNote):
            attempt(note_id.format(tmp_path))
    with pytest.raises(NoteError, match="symbolic link"):
        vault.create("door/new", "")
    assert found(vault, "heron") == []
    assert vault.select() == ["a"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("café".encode("latin-1"), "not UTF-8"),
        ("cafe".encode("utf-16-le"), "not UTF-8"),
        (b"x" * (MAX_BYTES + 1), "over the limit"),
    ],
    ids=["latin-1", "utf-16", "large"],
)
def test_a_file_that_cannot_be_a_note_is_named_and_left_alone(make, root, data, cause):
    vault = make({"bad": data, "good": "heron"})
    assert vault.select() == found(vault, "heron") == ["good"]
    [problem] = vault.index.query(queries.problems)
    assert problem.startswith(f"bad.md is {cause}")
    with pytest.raises(NoteError, match=cause):
        vault.edit("bad", lambda text: append(text, "more"))
    assert (root / "bad.md").read_bytes() == data


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_pipe_or_a_garbled_name_does_not_stop_the_rest(make, root):
    vault = make({"good": "", os.fsdecode(b"caf\xe9"): ""})
    os.mkfifo(root / "pipe.md")
    assert vault.select() == ["good"]
    garbled, pipe = vault.index.query(queries.problems)
    assert "name that is not UTF-8" in garbled
    assert pipe.startswith("pipe.md cannot be read")


def test_an_unreadable_file_or_folder_is_named(make, monkeypatch):
    vault = make({"good": "", "locked": "", "shut/a": ""})

    def refusing(real):  # Permission bits do not stop an administrator, who may run these tests.
        def call(path, *args, **kwargs):
            if str(path).endswith(("locked.md", "shut")):
                raise PermissionError(13, "Permission denied")
            return real(path, *args, **kwargs)

        return call

    with monkeypatch.context() as patch:
        patch.setattr("builtins.open", refusing(open))
        patch.setattr("os.scandir", refusing(os.scandir))
        problems = vault.index.query(queries.problems)
    assert [each.partition(" cannot be read")[0] for each in problems] == ["locked.md", "shut"]
    assert vault.select() == ["good", "locked", "shut/a"]


@pytest.mark.parametrize("body", ["x" * (MAX_BYTES + 1), "a\0b"], ids=["large", "nul"])
def test_text_that_could_not_be_read_back_is_not_written(make, root, body):
    with pytest.raises(NoteError):
        make().create("a", body)
    assert files_in(root) == {}
