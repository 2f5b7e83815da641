"""The one way to the user's screen and keyboard, so that no text from outside can drive them."""

import asyncio
import logging
import re
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from typing import TextIO

# Controls move the cursor, retitle the window or write to the clipboard. The two ranges after them
# reorder text, and a lone surrogate cannot be encoded.
UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """`text` with what a terminal would obey spelled out, in the escapes that JSON uses."""
    return UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text.replace("\r\n", "\n"))


def one_line(text: str, width: int = 100) -> str:
    """For a name or label from outside, which must not start a line that looks like ours."""
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 3] + "..."


class Terminal:
    """Results go to stdout. All else goes to stderr, so that a result can be piped."""

    def __init__(self) -> None:
        # A prompt needs someone who can both see it and answer it.
        self.interactive = all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
        # A server may ask several things at once. Hold this for the whole of one dialogue.
        self.attention = asyncio.Lock()
        self._next_line: Future[bytes] | None = None

    def show(self, text: str) -> None:
        _write(sys.stdout, text if text.endswith("\n") else text + "\n")

    def say(self, text: str) -> None:
        _write(sys.stderr, text + "\n")

    def quote(self, text: str) -> None:
        """Say the server's words, marked so that they cannot pass for ours."""
        self.say("\n".join(f"  | {line}" for line in text.strip("\n").split("\n")))

    async def ask(self, prompt: str) -> str:
        """One line from the user. Raises `EOFError` on Ctrl+D, and at once if nobody is there."""
        if not self.interactive:
            raise EOFError
        _write(sys.stderr, prompt)
        try:
            return await self.read_line()
        except (EOFError, asyncio.CancelledError):
            self.say("")
            raise

    async def choose(self, question: str, answers: Sequence[str]) -> str:
        """One of `answers`, typed whole or by its first letter. Enter alone chooses nothing."""
        menu = ", ".join(f"[{answer[0]}]{answer[1:]}" for answer in answers)
        while True:
            typed = (await self.ask(f"{question} {menu}: ")).strip().lower()
            for answer in answers:
                if typed and answer.startswith(typed):
                    return answer

    def drop_typed_ahead(self) -> None:
        """A "yes" that was typed or pasted before a question appeared is no answer to it."""
        if sys.platform == "win32":
            import msvcrt

            while msvcrt.kbhit():
                msvcrt.getwch()
        else:
            import termios

            termios.tcflush(sys.stdin, termios.TCIFLUSH)

    async def read_line(self) -> str:
        """Wait for a line of stdin while the connection, and Ctrl+C, keep working."""
        # A read cannot be interrupted. If its question was withdrawn, the next one takes it over.
        if self._next_line is None or self._next_line.done():
            self._next_line = _read_in_background()
        line = await asyncio.wrap_future(self._next_line)
        if not line:
            raise EOFError
        return line.decode(sys.stdin.encoding, errors="replace").rstrip("\r\n")

    def take_over_logging(self) -> None:
        """The SDK's warnings quote what a server sent, so they too must come through here."""
        logging.basicConfig(level=logging.WARNING, handlers=[_LogTo(self)], force=True)


class _LogTo(logging.Handler):
    def __init__(self, terminal: Terminal) -> None:
        super().__init__()
        self._terminal = terminal

    def emit(self, record: logging.LogRecord) -> None:
        cause = f": {record.exc_info[1]}" if record.exc_info else ""
        self._terminal.say(f"warning: {one_line(record.getMessage() + cause, 300)}")


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"  # On Windows, a pipe's may lack most characters.
    stream.write(plain(text).encode(encoding, errors="backslashreplace").decode(encoding))
    stream.flush()


def _read_in_background() -> Future[bytes]:
    line: Future[bytes] = Future()
    line.set_running_or_notify_cancel()
    # A daemon thread does not hold up the exit, unless it holds the lock of a buffered stream.
    keyboard = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)

    def read() -> None:
        try:
            line.set_result(keyboard.readline())
        except OSError:  # The terminal has gone.
            line.set_result(b"")

    threading.Thread(target=read, daemon=True).start()
    return line
