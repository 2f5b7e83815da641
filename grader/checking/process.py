"""The student's process as the checks see it: something that may stall, flood or die."""

import asyncio
import itertools
import json
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from grader.course import CourseError
from grader.job import Job
from grader.launch import launch
from grader.student.link import EVENTS, Link

START_SECONDS = 120
GRACE_SECONDS = 3  # Lets the student's process say where it is stuck before it is killed.
MAX_BYTES = 32_000_000  # What it may send in one check.
MAX_MESSAGES = 100_000


class StudentProcess:
    def __init__(self, job: Job) -> None:
        self._child = launch(job.isolation)
        self._interactive = job.interactive
        self.link = Link(self._child.reader, self._child.writer)
        self.channels = itertools.count(1)
        self.drivers: set[str] = set()
        self.alive = True
        self.quit = False  # The student left the debugger with `q`.
        self._cause = "Your code ended its own process, as os._exit or a crash of Python does."
        self._debugging = False
        self._bytes = self._messages = 0
        self._ready = threading.Event()
        self._started = False
        self._forward: Callable[[Any, Any], object] = lambda channel, value: None
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        setup = {"source": job.source, "filename": job.filename, "interactive": job.interactive}
        self.link.send(EVENTS, setup | {"finished_code": job.finished_code})

    def wait_until_ready(self) -> None:
        """No homework has run yet, so a failure here is this machine's and must not be a grade."""
        self._ready.wait(START_SECONDS)
        if not self._started:
            raise CourseError("The process that runs the homework did not start on this machine.")

    @contextmanager
    def watched(self, on_event: Callable[[str, Any], None], seconds: float) -> Iterator[None]:
        """Pass messages to the running event loop, and kill the process if it overruns."""
        loop = asyncio.get_running_loop()

        def deliver(channel: Any, value: Any) -> None:
            try:
                if channel == EVENTS:
                    on_event(*value)
                else:
                    self.link.deliver(channel, value)
            except Exception:
                self.kill("Your code wrote to the grader's own channel.")

        self._bytes = self._messages = 0
        self._debugging = False
        self._forward = lambda channel, value: loop.call_soon_threadsafe(deliver, channel, value)
        if not self.alive:
            on_event("fatal", [self._cause, None])
        over = threading.Event()
        threading.Thread(target=self._guard, args=(over, seconds), daemon=True).start()
        try:
            yield
        finally:
            over.set()
            self._forward = lambda channel, value: None
            self.link.endpoints.clear()

    def _guard(self, over: threading.Event, seconds: float) -> None:
        deadline = time.monotonic() + seconds + GRACE_SECONDS
        while not over.wait(0.1) and not self._debugging:
            if time.monotonic() > deadline:
                self.kill(f"Your code did not finish within {seconds:g} seconds.")
            elif self._child.over_memory():
                self.kill("Your code used more memory than a submission may.")
            if not self.alive:  # Do not count on the pipe closing: a stray child may hold it.
                self._report_the_end()

    def _read(self) -> None:
        try:
            for line in self.link.lines():
                self._bytes += len(line)
                self._messages += 1
                if self._bytes > MAX_BYTES or self._messages > MAX_MESSAGES:
                    self.kill("Your code sent far more than the check asked for.")
                    break
                self._receive(*json.loads(line))
        except Exception:
            self.kill("Your code sent a message that is too large, or is not JSON.")
        self.alive = False
        self._ready.set()
        self._report_the_end()
        self.link.close()

    def _report_the_end(self) -> None:
        with suppress(RuntimeError):  # The check's event loop may have just closed.
            self._forward(EVENTS, ["fatal", [self._cause, None]])

    def _receive(self, channel: Any, value: Any) -> None:
        event = value[0] if channel == EVENTS else None
        if event == "ready":
            self._started = True
            self._ready.set()
        elif event == "debugging":
            self._debugging = self._interactive
        elif event == "quit" and self._debugging:
            self.quit = True
            self.kill()
        elif event == "readline" and self._debugging:
            self.link.send(EVENTS, sys.stdin.readline())
        elif event in ("stdout", "stderr") and self._debugging:
            print(value[1], end="", flush=True)
        else:
            with suppress(RuntimeError):
                self._forward(channel, value)

    def kill(self, cause: str | None = None) -> None:
        if self.alive and cause:
            self._cause = cause
        self.alive = False
        self._child.kill()

    def close(self) -> None:
        self.kill()
        self._child.clean_up()
