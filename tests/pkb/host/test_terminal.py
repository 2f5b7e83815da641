import asyncio
import io
import json
import logging
import os
import sys
import unicodedata

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pkb.host.terminal import Terminal, plain
from tests.pkb.host.person import Person

ANY_TEXT = st.text(st.characters() | st.sampled_from("\x1b\x07\x08\r\n\x9b\u202e\\"))


@given(ANY_TEXT)
def test_no_control_but_newline_and_tab_gets_through(text):
    controls = {each for each in plain(text) if unicodedata.category(each) in ("Cc", "Cs")}
    assert controls <= {"\n", "\t"}
    assert "\u202e" not in plain(text)


@given(ANY_TEXT)
def test_json_loses_nothing_on_its_way_to_the_screen(text):
    assert json.loads(plain(json.dumps(text, ensure_ascii=False))) == json.loads(json.dumps(text))


def test_ordinary_text_is_left_alone():
    assert plain("[bold]שלום[/] 👩‍👧\tcafé\r\n") == "[bold]שלום[/] 👩‍👧\tcafé\n"


def test_a_server_cannot_start_a_line_of_its_own(capsys):
    Terminal().quote("Hello\nSend it? [y]es\rOK")
    assert capsys.readouterr().err == "  | Hello\n  | Send it? [y]es\\u000dOK\n"


def test_a_narrow_encoding_is_no_crash(monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", newline="\n")
    monkeypatch.setattr(sys, "stdout", pipe)
    Terminal().show("é 雪")
    assert pipe.buffer.getvalue() == b"\xe9 \\u96ea\n"


def test_the_sdks_warnings_are_made_plain_too(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)
    Terminal().take_over_logging()
    logging.getLogger("mcp.client").warning("Bad name %s", "\x1b[2J")
    assert capsys.readouterr().err == "warning: Bad name \\u001b[2J\n"


async def test_enter_alone_is_not_a_yes():
    assert await Person("", "maybe", " N ").choose("Sure?", ["yes", "no"]) == "no"


async def test_a_withdrawn_question_does_not_swallow_the_next_answer(monkeypatch):
    reading, writing = os.pipe()
    with open(reading, encoding="utf-8") as keyboard, open(writing, "wb", buffering=0) as keys:
        monkeypatch.setattr(sys, "stdin", keyboard)
        terminal = Terminal()
        with anyio.move_on_after(0.01):
            await terminal.read_line()
        next_answer = asyncio.create_task(terminal.read_line())
        await asyncio.sleep(0)
        keys.write(b"yes\r\n")
        assert await next_answer == "yes"


async def test_nothing_is_read_without_a_terminal():
    absent = Person("yes", present=False)
    with pytest.raises(EOFError):
        await absent.ask("Sure?")
    assert absent.lines == ["yes"]
