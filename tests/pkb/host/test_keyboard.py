"""The real command, on a real terminal and off one."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

from tests.pkb.models.provider import tool_call

# A test run that was started in the background ignores SIGINT, and so would its children.
PKB = "import signal, pkb.cli; signal.signal(2, signal.default_int_handler); pkb.cli.main()"
WRITE = [sys.executable, "-c", PKB, "call", "write_note", "body=Hello", "--vault"]


@contextmanager
def on_a_terminal(command):
    pytest.importorskip("termios", reason="Windows has no pty.")
    ours, theirs = os.openpty()
    with (
        open(ours, "r+b", buffering=0) as terminal,
        subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process,
    ):
        os.close(theirs)
        try:
            yield process, terminal
        finally:
            process.kill()


def wait_for(terminal, words):
    seen = b""
    while words.encode() not in seen:
        seen += (byte := terminal.read(1))
        assert byte, seen


def exit_code(process, terminal):
    """On macOS a process cannot end until its terminal has been read."""
    with suppress(OSError):  # How Linux says that there is no more.
        terminal.read()
    return process.wait()


def test_a_form_is_filled_in(tmp_path):
    with on_a_terminal([*WRITE, tmp_path]) as (process, terminal):
        wait_for(terminal, "Title")
        terminal.write("Café\n".encode())
        wait_for(terminal, "[c]ancel: ")
        terminal.write(b"a\n")
        wait_for(terminal, "saved: ")
        assert exit_code(process, terminal) == 0
    assert [note.stem.lower() for note in tmp_path.iterdir()] == ["café"]


def test_ctrl_c_at_a_prompt_ends_the_command(tmp_path):
    with on_a_terminal([*WRITE, tmp_path]) as (process, terminal):
        wait_for(terminal, "Title")
        process.send_signal(signal.SIGINT)
        wait_for(terminal, "Aborted!")
        assert exit_code(process, terminal) == 1
    assert list(tmp_path.iterdir()) == []


def test_a_pasted_yes_deletes_nothing(tmp_path, provider):
    (tmp_path / "keep.md").write_text("Precious.", encoding="utf-8")
    provider.replies = [tool_call("delete_note", note_id="keep")]
    chat = [sys.executable, "-c", PKB, "chat", "--vault", tmp_path, *provider.options("local")]
    with on_a_terminal(chat) as (process, terminal):
        wait_for(terminal, "you> ")
        terminal.write(b"Tidy up.\nyes\n")
        wait_for(terminal, "[n]o: ")
        terminal.write(b"no\n/quit\n")
        wait_for(terminal, "Hello.")
        assert exit_code(process, terminal) == 0
    assert (tmp_path / "keep.md").exists()


def test_an_open_pipe_is_not_waited_on(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*WRITE, tmp_path], text=True, **pipes) as process:
        assert process.stdout.read() == "write cancelled by user\n"
