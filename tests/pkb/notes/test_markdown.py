import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pkb.notes import markdown
from pkb.notes.errors import NoteError
from pkb.notes.links import links_in


def targets(text):
    return [link.target for link in links_in(markdown.without_code(text))]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text",
    [
        "[[a]]",
        "[[ a |alias]] [[#own heading]]",
        "![[a#^block]]",
        "| [[a\\|alias]] |",
        "[x](a) [y](https://b) [z](#c) [m](mailto:d)",
        '[x](<a> "title")',
        "[x]: a\n[^1]: footnote",
        "[label]([[a]])",
        "`[[b]]` ``[[b]] ` `` [[a]] \\[[b]]",
        "`one\n[[b]]` [[a]]",
        "a stray `\n\n[[a]] `",
        "- a stray `\n- [[a]] `",
        "\\` [[a]] \\`",
        "```\n[[b]]\n```\n[[a]]\n~~~\n[[b]]",
        "````\n```\n[[b]]\n```\n````\n[[a]]",
        "> ```\n> [[b]]\n\n[[a]]",
        "text\n\n    [[b]]\n\n[[a]]",
        "- one\n\n    [[a]]",
        "# Logseq\n\t- [[a]]\n\t\t- ```\n\t\t  [[b]]\n\n\t\t  ```",
        '---\nup: "[[a]]"\n---\n',
    ],
)
def test_only_the_link_to_a_counts(text, line_end):
    assert targets(text.replace("\n", line_end)) == ["a"]


STARTS = ["", "", " ", "  ", "    ", "\t", "- ", "- ", "    - ", "\t- ", "1. ", "> ", "# "]
ENDS = ["", "[[a]]", "[[a]]", "text", "~~~", "~~~", "~~~~", "~~~ info", "===", "[[a]]    ~~~"]


@settings(max_examples=400)
@given(st.lists(st.tuples(st.sampled_from(STARTS), st.sampled_from(ENDS)), max_size=8))
def test_the_shortcuts_agree_with_the_parser(lines):
    text = "".join(f"{start}{end}\n" for start, end in lines)
    assert links_in(markdown.without_code(text)) == links_in(markdown.without_code_blocks(text))


def test_a_padded_table_does_not_need_the_parser(monkeypatch):
    monkeypatch.delattr(markdown, "without_code_blocks")
    assert targets("| [[a]]      |\tb |") == ["a"]


@given(st.text("`~\\ \t\r\n-[]a>#\x0c\u2028"))
def test_hiding_code_keeps_every_position(text):
    assert len(markdown.without_code(text)) == len(text)


NOTE = "---\n# comment\n---\n# Top\n## One\n1\n```\n# code\n```\n### Deep\nTwo\n---\n2\n## one\n3"


def test_the_outline_has_real_headings_only():
    assert markdown.outline(NOTE) == "# Top\n## One\n### Deep\n## Two\n## one\n"


def test_a_section_runs_to_the_next_heading_of_its_level():
    assert markdown.section(NOTE, "two") == "Two\n---\n2\n"
    assert markdown.section(NOTE, "## One") == "## One\n1\n```\n# code\n```\n### Deep\n## one\n3"


def test_an_unknown_heading_lists_the_known_ones():
    with pytest.raises(NoteError, match="'Top', 'One', 'Deep'"):
        markdown.section(NOTE, "code")
