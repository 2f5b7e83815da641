import pytest

from pkb.notes.errors import NoteError, NoteExists
from tests.pkb.notes.folders import files_in


def test_links_go_out_come_back_or_are_broken(make):
    vault = make(
        {
            "a": "[[B]] [[v1.2]] [c](sub/c%20d.md#top) [[Nick]] [[gone]] [g](no.md) ![[x.png]]",
            "b": "[[a|back]]",
            "v1.2": "`[[a]]`",
            "sub/c d": "[up](../a.md)",
            "named": "---\naliases: [Nick]\n---\n",
        }
    )
    assert vault.links("a") == (
        ["b", "named", "sub/c d", "v1.2"],
        ["b", "sub/c d"],
        ["gone", "no.md"],
    )
    assert vault.links("named").backlinks == ["a"]


def test_among_namesakes_a_link_means_the_nearest(make):
    vault = make({"x/n": "", "y/z/n": "", "y/z/a": "[[n]]", "b": "[[n]]", "c": "[[z/n]]"})
    assert vault.links("x/n").backlinks == ["b"]
    assert vault.links("y/z/n").backlinks == ["c", "y/z/a"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[[old]] [[OLD#h|x]] ![[old#^b]]", "[[new one]] [[new one#h|x]] ![[new one#^b]]"),
        ("|[[old\\|x]]| [[old.md]] [[d/old]]", "|[[new one\\|x]]| [[new one.md]] [[e/new one]]"),
        ('[x](d/old.md#h "t") [y](/d/old.md)', '[x](e/new%20one.md#h "t") [y](/e/new%20one.md)'),
        ("[x](<./d/old.md>)\n\n[r]: d/old", "[x](<./e/new%20one.md>)\n\n[r]: e/new%20one"),
        ('---\nup: "[[old]]"\n---\n', '---\nup: "[[new one]]"\n---\n'),
        ("\ufeff[[old]]\r\n`[[old]]`\r\n", "\ufeff[[new one]]\r\n`[[old]]`\r\n"),
        ("```\n[[old]]\n```\n\n    [x](d/old.md)\n[[older]] old [x](http://d/old.md)", None),
    ],
)
def test_links_follow_a_move_and_come_back_with_undo(make, root, before, after):
    vault = make({"d/old": "# old\n", "a": before})
    original = files_in(root)
    assert vault.move("d/old", "e/new one") == ("e/new one", ["a"] if after else [])
    assert files_in(root) == {"e/new one.md": b"# old\n", "a.md": (after or before).encode()}
    vault.undo()
    assert files_in(root) == original


def test_the_moved_note_s_own_links_still_lead_where_they_did(make, root):
    text = "[b](b.md) ![](p.png) ![](elsewhere.png) ![](../../out.png) [[b]] [[a]]"
    vault = make({"x/a": text, "x/b": "", "y/b": ""})
    (root / "x/p.png").write_bytes(b"")
    vault.move("x/a", "y/")
    assert vault.read("y/a").text == (
        "[b](../x/b.md) ![](../x/p.png) ![](elsewhere.png) ![](../../out.png) [[x/b]] [[a]]"
    )


def test_a_move_does_not_capture_links_to_a_namesake(make):
    vault = make({"deep/plan": "", "draft": "", "a": "[[plan]] [[draft]]"})
    vault.move("draft", "plan")
    assert vault.read("a").text == "[[deep/plan]] [[plan]]"


def test_links_follow_a_note_whose_own_name_ends_in_md(make):
    vault = make({"README.md": "", "a": "[[README.md.md]] [text](README.md.md)"})
    vault.move("README.md", "b")
    assert vault.read("a").text == "[[b.md]] [text](b.md)"


def test_logseq_namespaces_follow(make):
    vault = make({"pages/a___b": "", "pages/c": "- x\n\t- [[a/b]]"})
    vault.move("pages/a___b", "pages/a___z")
    assert vault.read("pages/c").text == "- x\n\t- [[a/z]]"


@pytest.mark.parametrize("title", ["title:: {}\n", "---\ntitle: {}\n---\n"])
def test_in_a_logseq_graph_links_and_the_title_take_the_page_s_name(make, root, title):
    vault = make({"pages/Old": title.format("Old"), "pages/c": "- [[old]]"})
    (root / "logseq").mkdir()
    (root / "logseq/config.edn").touch()
    vault.move("pages/Old", "pages/a___New")
    assert vault.read("pages/c").text == "- [[a/New]]"
    assert vault.read("pages/a___New").text == title.format("a/New")


def test_a_move_may_change_only_the_letter_case(make, root):
    vault = make({"note": "text"})
    vault.move("note", "Note")
    assert files_in(root) == {"Note.md": b"text"}
    vault.undo()
    assert files_in(root) == {"note.md": b"text"}


@pytest.mark.parametrize(
    ("to", "error"),
    [("B", NoteExists), ("a", NoteExists), ("C# notes", NoteError), ("it's", NoteError)],
)
def test_a_move_that_would_lose_a_note_or_a_link_is_refused(make, root, to, error):
    vault = make({"a": "", "b": "---\nup: '[[a]]'\n---\n"})
    before = files_in(root)
    with pytest.raises(error):
        vault.move("a", to)
    assert files_in(root) == before
