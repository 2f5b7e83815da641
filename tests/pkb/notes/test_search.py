import os
import unicodedata
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pkb.notes import queries
from pkb.notes.errors import NoteError
from tests.pkb.notes.folders import found

NOTES = {
    "1": "I write C++17 and C++.",
    "2": "Plain C is enough.",
    "3": "C# is another.",
    "4": "A state-of-the-art parser, v1.2: don't use a:b AND NEAR(it).",
    "5": "Un café à Montréal. Καλημέρα. Ёлка.",
    "6": unicodedata.normalize("NFD", "Crème brûlée, がっこう"),
    "7": "这是我的笔记本，用Python写的。",
    "8": "記事と筆。東京タワーに行く。",
    "9": "오늘 학교에서 공부했다",
    "10": "यह किताब है",
    "11": "यह कुतुब है",
    "12": "the quick brown fox 🗂️folders",
    "13": "brown and quick foxes",
    "14": "បង្កើតតំណភ្ជាប់",
}


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("C++", "1"),
        ("c", "2"),
        ("C#", "3"),
        ("state-of-the-art", "4"),
        ("don't v1.2 a:b", "4"),
        ("AND NEAR(it)", "4"),
        ("CAFE montreal", "5"),
        ("καλημερα елка", "5"),
        ("brûlée", "6"),
        ("がっこう", "6"),
        ("笔记", "7"),
        ("记笔", ""),
        ("python", "7"),
        ("タワー", "8"),
        ("학교", "9"),
        ("किताब", "10"),
        ("តំណ", "14"),
        ("quick brown", "12 13"),
        ('"quick brown"', "12"),
        ("“quick brown”", "12"),
        ('"quick brown', "12"),
        ("fox", "12"),
        ("fox*", "12 13"),
        ("folders", "12"),
        ("fox - ?", "12"),
        ("*", ""),
    ],
)
def test_a_query_finds(make, query, ids):
    assert sorted(found(make(NOTES), query)) == ids.split()


def test_whatever_is_typed_is_a_valid_query(make, caplog):
    vault = make(NOTES)

    @given(
        st.text() | st.text("\"'*^:(){}+-#\0 aC笔,") | st.sampled_from(["OR", "NOT a", "names:"])
    )
    def check(query):
        assert set(found(vault, query)) <= set(NOTES)

    check()
    assert not caplog.records  # A syntax error would pass for a broken index, and be logged.


def test_an_endless_query_is_refused(make):
    with pytest.raises(NoteError, match="2,000 characters"):
        found(make(NOTES), "a " * 5000)


def test_titles_and_aliases_come_before_any_body(make):
    long = "other words " * 2000
    vault = make(
        {
            "dense": "garden " * 20,
            "My garden plans": long,
            "z/Garden": long,
            "allotment": f"---\naliases: [null, Garden]\n---\n{long}",
        }
    )
    assert found(vault, "garden") == ["z/Garden", "allotment", "My garden plans", "dense"]


def test_a_logseq_page_is_shown_by_its_own_name(make):
    [hit] = make({"pages/a___Why%3F": ""}).index.query(queries.search, "why", queries.Filters(), 10)
    assert hit.title == "a/Why?"


def test_an_excerpt_shows_the_match_as_it_was_written(make):
    vault = make({"a": "filler " * 300 + "我的笔记 on C++ and café " + "filler " * 300})
    [hit] = vault.index.query(queries.search, "cafe", queries.Filters(), 10)
    assert "我的笔记 on C++ and café" in hit.excerpt
    assert len(hit.excerpt) < 240


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ({"tag": "#Work"}, ["old", "p/a"]),
        ({"tag": "work/q1"}, ["p/a"]),
        ({"tag": "wor"}, []),
        ({"folder": "P/"}, ["p/a"]),
        ({"modified_before": date(2020, 1, 2)}, ["old"]),
        ({"modified_before": date(2020, 1, 1)}, []),
        ({"modified_after": date(2020, 1, 2)}, ["p/a", "pq/b"]),
        ({"properties": {"zip": "01234", "At": "12:30"}}, ["p/a"]),
        ({"properties": {"zip": "1234"}}, []),
        ({"properties": {"status": "done"}}, ["pq/b"]),
        ({"properties": {"type": "[[Book]]"}}, ["pq/b"]),
    ],
)
@pytest.mark.parametrize("query", ["word", ""])
def test_filters(make, root, query, filters, ids):
    vault = make(
        {
            "p/a": "---\nzip: 01234\nat: 12:30\n---\nword #work/q1",
            "pq/b": "status:: Done\ntype:: [[Book]]\n\n- word",
            "old": "---\ntags:\n  - work\n  -\n---\nword",
        }
    )
    os.utime(root / "old.md", (0, datetime(2020, 1, 1, 12).timestamp()))
    assert sorted(found(vault, query, **filters)) == ids


def test_tags_come_from_front_matter_and_text_but_not_code(make):
    vault = make(
        {
            "a": "---\ntags: [One, null, '#two', 2026]\n---\n# Head\n#one, #три. #12 a#b `#no`",
            "b": "---\nTags: one, four\n---\n```c\n#include\n```\n[x](#anchor) http://a/#b",
            "c": "tags:: [[five six]], one\n\n- #[[seven eight]]\n\t- #nine",
        }
    )
    once = ["two", "2026", "три", "four", "five six", "seven eight", "nine"]
    assert vault.index.query(queries.tags) == {"one": 3, **dict.fromkeys(once, 1)}


@pytest.mark.parametrize(
    "front",
    [
        "created: {{date}}\nbad: [",
        "- a list",
        "title: 2026-03-16",
        "title: 1984",
        "a: " + "[" * 20_000,
        "a: &a [x, x]\n"
        + "".join(f"{'a' * n}a: &{'a' * n}a [*{'a' * n}, *{'a' * n}]\n" for n in range(1, 60)),
    ],
    ids=["template", "list", "date", "number", "deep", "aliases"],
)
def test_odd_front_matter_leaves_a_note_readable_and_searchable(make, front):
    text = f"---\n{front}\n---\nheron"
    vault = make({"a": text})
    assert found(vault, "heron") == ["a"]
    assert vault.read("a").text == text
