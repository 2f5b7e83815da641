import queue
import webbrowser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import validate
from mcp.types import ElicitRequestFormParams, ElicitRequestURLParams

from pkb.host import fields, forms
from tests.pkb.host.demanding_server import build
from tests.pkb.host.person import Person, connect

COLOURS = [{"const": "#f00", "title": "Red"}, {"const": "#0f0", "title": "Green"}]
# Each kind of field that the specification allows: a wrong answer, a right one, and its value.
FIELDS = [
    ({"type": "string", "minLength": 3}, "ab", "abc", "abc"),
    ({"type": "string", "format": "email"}, "me", "me@example.com", "me@example.com"),
    ({"type": "string", "format": "uri"}, "nowhere", "urn:a:b", "urn:a:b"),
    ({"type": "string", "format": "date"}, "01/02/2027", "2027-02-01", "2027-02-01"),
    (
        {"type": "string", "format": "date-time"},
        "2027-02-01T09:00:00",
        "2027-02-01T09:00:00Z",
        "2027-02-01T09:00:00Z",
    ),
    ({"type": "integer", "maximum": 9}, "10", "0", 0),
    ({"type": "number"}, "nan", "1.5", 1.5),
    ({"type": "boolean"}, "perhaps", "No", False),
    ({"type": "string", "enum": ["2", "1"]}, "3", "1", "1"),
    ({"type": "string", "enum": ["a", "b"], "enumNames": ["Ant", "Bee"]}, "c", "bee", "b"),
    ({"type": "string", "oneOf": COLOURS}, "0", "2", "#0f0"),
    (
        {"type": "array", "items": {"anyOf": COLOURS}, "minItems": 2},
        "1,1",
        "red, 2",
        ["#f00", "#0f0"],
    ),
]


async def fill_in(person, required=(), **properties):
    schema = {"type": "object", "properties": properties, "required": list(required)}
    asked = ElicitRequestFormParams(message="Well?", requested_schema=schema)
    return await forms.answer(person, "The server", asked)


@pytest.mark.parametrize(
    ("lines", "outcome"),
    [
        (["Ada", "a"], "Hello, Ada."),
        (["", "Ada", "edit", "Zoë", "accept"], "Hello, Zoë."),
        (["Ada", "d"], "decline"),
        (["/decline"], "decline"),
        (["Ada", "c"], "cancel"),
        (["/cancel"], "cancel"),
        ([], "cancel"),
    ],
)
async def test_accept_decline_and_cancel_reach_the_server(era, lines, outcome, capsys):
    person = Person(*lines)
    async with connect(build(), person, era) as connection:
        result = await connection.call("greet", {})
    assert (result.content[0].text, person.lines) == (outcome, [])
    shown = capsys.readouterr().err
    assert 'The server "demanding\\u001b[2J" asks:\n  | Who are you?' in shown
    assert "\x1b" not in shown


async def test_without_a_terminal_a_form_is_cancelled(era, capsys):
    async with connect(build(), Person("Ada", "a", present=False), era) as connection:
        assert (await connection.call("greet", {})).content[0].text == "cancel"
    assert "no terminal" in capsys.readouterr().err


@pytest.mark.parametrize(("field", "wrong", "right", "value"), FIELDS)
async def test_a_wrong_answer_is_asked_for_again(field, wrong, right, value):
    answer = await fill_in(Person(wrong, right, "a"), ["it"], it=field)
    assert answer.content == {"it": value}


async def test_enter_keeps_a_default_and_leaves_out_what_is_optional():
    answer = await fill_in(
        Person("", "", "/clear", "a"),
        kept={"type": "boolean", "default": False},
        skipped={"type": "string"},
        cleared={"type": "integer", "default": 3},
    )
    assert answer.content == {"kept": False}


@given(st.sampled_from(FIELDS), st.text() | st.from_regex(r"[0-9,. e-]{1,5}", fullmatch=True))
def test_whatever_is_typed_either_fits_the_field_or_is_refused(row, typed):
    try:
        value = fields.parse(typed, row[0])
    except ValueError as error:
        value, advice = row[3], str(error)
        assert advice.startswith(("Type ", "That breaks"))
    validate(value, row[0])


async def test_a_page_opens_only_with_consent_and_under_its_real_name(monkeypatch, capsys):
    opened = queue.Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)

    async def visit(url, *lines):
        asked = ElicitRequestURLParams(message="Pay here", url=url)
        return (await forms.answer(Person(*lines), "The server", asked)).action

    assert await visit("https://bank.example@bаnk.example/", "d") == "decline"
    assert "a page on xn--" in capsys.readouterr().err
    assert await visit("file:///notes.md", "a", "") == "decline"
    assert await visit("https://bank.example/pay", "a", "") == "accept"
    assert opened.get(timeout=60) == "https://bank.example/pay"
    assert opened.empty()
