"""`pkb call` and `pkb chat`, from the command line."""

import io
import json
import subprocess
import sys

import click
import pytest

from pkb.cli import main
from pkb.host.process import words_of
from tests.pkb.host import demanding_server
from tests.pkb.models.provider import KEYS, completion, tool_call

DEMANDING = f'"{sys.executable}" "{demanding_server.__file__}"'


@pytest.fixture
def vault(tmp_path):
    (tmp_path / "garden.md").write_text("Tomatoes need sun. " * 10, encoding="utf-8")
    return tmp_path


def test_help_does_not_import_the_sdk():
    code = (
        "import sys, pkb.commands.call, pkb.commands.chat\n"
        "print({'mcp', 'pydantic', 'openai', 'anthropic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_tools_are_listed(pkb, vault):
    assert "\nsummarize note_id=STRING" in pkb("call", "--vault", vault).stdout
    listed = json.loads(pkb("call", "--vault", vault, "--json").stdout)
    assert "summarize" in [tool["name"] for tool in listed]


def test_a_summary_needs_no_key(pkb, vault):
    done = pkb("call", "--vault", vault, "summarize", "note_id=garden")
    assert (done.exit_code, done.stdout.count("no model was called")) == (0, 1)


@pytest.mark.parametrize(("era", "first"), [("handshake", "initialize"), ("stateless", "discover")])
def test_the_sequence_shows_the_era_and_no_key(pkb, vault, provider, era, first):
    words = ["call", "--vault", vault, "summarize", "note_id=garden", "--era", era, "--yes"]
    done = pkb(*words, *provider.options("openai"), "--show-sequence")
    assert done.stdout.startswith("Hello.\n")
    assert first in done.stdout
    assert "sampling/createMessage" in done.stdout
    assert KEYS["OPENAI_API_KEY"] not in done.output


def test_json_is_the_whole_result(pkb, vault):
    done = pkb("call", "--vault", vault, "summarize", "note_id=garden", "--json")
    assert json.loads(done.stdout)["content"][0]["type"] == "text"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["summarize", "note_id=nothing"], "-32602"),
        (["read_note", "note_id=nothing"], "nothing"),
        (["summarise"], "Did you mean summarize?"),
        (["summarize", "note_id=garden", "--max-calls", "0"], "-32008"),
        (["summarize", "note_id=garden", "--save", "never.zip"], "one link"),
    ],
)
def test_a_failure_exits_1_with_its_cause(pkb, vault, words, message):
    done = pkb("call", "--vault", vault, *words)
    assert done.exit_code == 1
    assert message in done.stderr.partition("Error: ")[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Give one of"),
        (["--vault", ".", "--server", "x"], "Give one of"),
        (["--vault", ".", "--token-env", "T"], "needs --server URL"),
        (["--vault", ".", "--env", "T"], "needs --server COMMAND"),
        (["--vault", ".", "--save", __file__], "name a new file"),
        (["--server", " "], "is empty"),
        (["--server", 'a "b'], "cannot be read"),
        (["--server", "./no-such-program"], "Could not start"),
        (["--server", "./no-such-program", "--env", "NOT_SET_ANYWHERE"], "is not set"),
    ],
)
def test_a_wrong_command_line_is_explained(pkb, words, message):
    done = pkb("call", *words)
    assert done.exit_code != 0
    assert message in done.stderr


def test_json_survives_a_pipe_that_is_not_utf_8(pkb, vault, monkeypatch):
    (vault / "a.md").write_text("é 雪 🌱", encoding="utf-8")
    pipe = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.setattr(sys, "stdout", pipe)
    main(["call", "--vault", str(vault), "read_note", "note_id=a", "--json"], standalone_mode=False)
    assert json.loads(pipe.buffer.getvalue())["structuredContent"]["text"] == "é 雪 🌱"


def test_windows_does_not_expand_an_argument(monkeypatch):
    monkeypatch.setattr(click.Group, "main", lambda self, **options: options)
    assert main() == {"windows_expand_args": False}


def test_a_windows_command_keeps_its_backslashes_and_apostrophes():
    words = words_of(r"""C:\O'Neil\pkb.exe serve --vault="D:\C# notes" """, windows=True)
    assert words == [r"C:\O'Neil\pkb.exe", "serve", r"--vault=D:\C# notes"]


def test_a_child_gets_no_key_and_cannot_drive_the_terminal(pkb, provider, era):
    done = pkb("call", "--server", DEMANDING, "shout", "--env", "GIVEN=1", "--era", era)
    assert done.stdout.startswith("result\\u001b[2J")
    assert "  | log\\u001b[2J" in done.stderr
    assert "GIVEN" in done.stdout
    assert not any(name in done.stdout for name in KEYS)


def test_a_child_that_dies_is_heard_out(pkb):
    done = pkb("call", "--server", f'"{sys.executable}" -c "raise SystemExit(\'No database\')"')
    assert done.exit_code == 1
    assert "  | No database" in done.stderr
    assert "closed the connection" in done.stderr


def test_chat_takes_a_message_or_a_pipe(pkb, vault, provider):
    provider.replies = [tool_call("read_note", note_id="garden"), completion("Sun.")]
    chat = ["chat", "--vault", vault, *provider.options("local")]
    assert pkb(*chat, "What", "do", "tomatoes", "need?").stdout == "Sun.\n"
    assert "Tomatoes need sun." in provider.bodies[1]["messages"][-1]["content"]
    assert pkb(*chat, typed="one\ntwo\n").stdout == "Hello.\nHello.\n"
