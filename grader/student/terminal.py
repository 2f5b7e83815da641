"""Stand-ins for the terminal: what the homework prints, and its debugger, go over the link."""

import io
import queue
import sys
from types import FrameType

from grader.student.link import EVENTS, Link

MAX_OUTPUT = 200_000  # Characters on each stream in one check. The rest is dropped.


class Output(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, link: Link, stream: str) -> None:
        self._link = link
        self._stream = stream
        self.room = MAX_OUTPUT

    def write(self, text: str) -> int:
        if kept := text[: self.room]:
            self.room -= len(kept)
            self._link.send(EVENTS, [self._stream, kept])
        return len(text)


class Keyboard(io.TextIOBase):
    """Lines typed at the grader's terminal."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self.typed: queue.SimpleQueue[str] = queue.SimpleQueue()

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        self._link.send(EVENTS, ["readline", None])
        return self.typed.get() or "continue\n"  # Nobody is there to type.


def debug(frame: FrameType, link: Link, keyboard: Keyboard) -> None:
    import pdb  # Slow to import, and seldom needed.

    class Debugger(pdb.Pdb):
        def set_quit(self) -> None:  # End the whole run, or the next check would stop here again.
            link.send(EVENTS, ["quit", None])
            super().set_quit()

    link.send(EVENTS, ["debugging", None])
    debugger = Debugger(stdin=keyboard, stdout=sys.stdout, nosigint=True)  # type: ignore[arg-type]
    debugger.use_rawinput = False
    debugger.set_trace(frame)
