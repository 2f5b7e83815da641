import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pkb.notes.edits import append, replace_once
from pkb.notes.errors import NoteError
from pkb.notes.properties import bounds, set_properties


@pytest.mark.parametrize(
    ("text", "result"),
    [("", "x\ny\n"), ("a", "a\nx\ny\n"), ("a\n", "a\nx\ny\n"), ("a\r\nb", "a\r\nb\r\nx\r\ny\r\n")],
)
def test_appended_lines_end_as_the_note_s_do(text, result):
    assert append(text, "x\ny") == result


def test_a_replacement_is_inserted_literally():
    assert replace_once("a (b) c", "(b)", r"$& \1 \g<0>") == r"a $& \1 \g<0> c"


def test_an_edit_across_lines_keeps_mixed_line_ends():
    assert replace_once("a\r\nb\r\nc\nd\r\n", "b\nc", "1\n2") == "a\r\n1\r\n2\nd\r\n"


@pytest.mark.parametrize(
    ("find", "message"),
    [("x", "lines 1 and 3"), ("aa", "more than once"), ("z", "does not hold"), ("", "empty")],
)
def test_an_edit_needs_exactly_one_match(find, message):
    with pytest.raises(NoteError, match=message):
        replace_once("x\naaa\nx", find, "y")


@given(st.text("ab\r\né"), st.text("ab\r\né"))
def test_an_edit_keeps_all_around_it(before, after):
    assert replace_once(f"{before}<old>{after}", "<old>", "new") == f"{before}new{after}"


AROUND = "---\n# naïve 😀\ndate: 2026-03-16\n{}\n# about zip\nzip: 01234  # kept\n---\nBody\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("k: old  # why\n", "k: new  # why\n"),
        ("k:\n", "k: new\n"),
        ("k:  # why\n", "k: new  # why\n"),
        ('"k" : [a,\n  b]\n', '"k": new\n'),
        ("k:\n  - a\n  - b\n", "k: new\n"),
        ("k: \n- \n", "k: new\n"),
        ("k:\n- a\n-\n", "k: new\n"),
        ("k:\n  a:\n    b: c\n  d:\n", "k: new\n"),
        ("k: |\n  one\n  two\n", "k: new\n"),
        ("k: {{date}}\n", "k: new\n"),
    ],
)
def test_a_property_changes_and_no_other_byte_does(old, new, line_end):
    def note(entry):
        return AROUND.format(entry).replace("\n", line_end)

    assert set_properties(note(old), {"k": "new"}) == note(new)
    assert set_properties(note(old), {"k": None}) == note("")


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("Body\r\n", "---\r\nk: [a b, 1]\r\n---\r\nBody\r\n"),
        ("---\n---\n", "---\nk: [a b, 1]\n---\n"),
        ("---\na: 12:30\n...\n", "---\na: 12:30\nk: [a b, 1]\n...\n"),
        ("a:: b\nk:: old\n\n- k:: x", "a:: b\nk:: a b, 1\n\n- k:: x"),
        ("a:: b", "k:: a b, 1\na:: b"),
    ],
)
def test_a_property_is_written_in_the_note_s_own_style(text, result):
    assert set_properties(text, {"k": ["a b", 1]}) == result


@pytest.mark.parametrize("front", ["a: [", "k: 1\nk: 2", "- list", "{a: 1}"])
def test_front_matter_that_cannot_be_edited_safely_is_refused(front):
    with pytest.raises(NoteError, match="edit_note"):
        set_properties(f"---\n{front}\n---\n", {"k": "v"})


WORDS = st.text() | st.sampled_from(["no", "Null", "01234", "12:30", "a: b", "a #b", "\n---\n"])
VALUES = WORDS | st.integers() | st.booleans() | st.lists(WORDS, max_size=3)


@given(st.dictionaries(WORDS, VALUES, max_size=3), VALUES)
def test_what_is_set_is_what_a_yaml_parser_reads(first, value):
    text = set_properties(set_properties("Body", first | {"k": "x"}), {"k": value})
    start, end, body = bounds(text)
    assert yaml.safe_load(text[start:end]) == first | {"k": value}
    assert text[body:] == "Body"
