"""The student's process: it loads the homework afresh for each check, and runs drivers on it."""

import asyncio
import importlib.abc
import json
import logging
import os
import sys
import threading
import time
import warnings
from collections.abc import Awaitable, Callable
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

from grader.student import BUILDING_BLOCKS, faults
from grader.student.link import CALLS, EVENTS, Callee, Caller, Endpoint, Line, Link, Notes
from grader.student.terminal import MAX_OUTPUT, Keyboard, Output, debug

# An endless loop is caught by the processor time it uses, which a busy machine does not change.
CPU_SECONDS = 3


class Runner:
    def __init__(self, link: Link, source: str, filename: str, interactive: bool) -> None:
        self.link = link
        self.source = source
        self.filename = filename
        self.loop = asyncio.new_event_loop()
        self.homework = ModuleType("homework")
        self.drivers: dict[str, ModuleType] = {}
        self.deadlines: tuple[float, float] | None = None  # Processor time, and the clock.
        self.outputs = Output(link, "stdout"), Output(link, "stderr")
        self.keyboard = Keyboard(link)
        self.interactive = interactive

    def run(self) -> NoReturn:
        sys.stdout, sys.stderr = self.outputs
        sys.breakpointhook = self.on_breakpoint
        # Without its place, which for a forgotten `await` is somewhere in the SDK.
        warnings.showwarning = lambda text, *_, **__: print(f"Warning: {text}", file=sys.stderr)
        # The SDK hides a crash from the client and logs it. That log is where we learn of it.
        sdk_log = logging.getLogger("mcp")
        sdk_log.handlers, sdk_log.propagate = [_CrashReporter(self)], False
        self.loop.set_exception_handler(lambda loop, context: None)
        Callee(self.on_call, self.stop).attach(self.link, CALLS)
        threading.Thread(target=self.listen, daemon=True).start()
        threading.Thread(target=self.watch_the_clock, daemon=True).start()
        self.link.send(EVENTS, ["ready", None])
        try:
            self.loop.run_forever()
        except BaseException as error:
            self.stop(error)
        os._exit(1)

    def listen(self) -> None:
        for line in self.link.lines():
            channel, value = json.loads(line)
            if channel == EVENTS:
                self.keyboard.typed.put(value)
            else:
                self.loop.call_soon_threadsafe(self.link.deliver, channel, value)
        os._exit(0)

    def watch_the_clock(self) -> None:
        while True:
            time.sleep(0.1)
            if (deadlines := self.deadlines) is None:
                continue
            if time.process_time() > deadlines[0]:
                problem = (
                    f"Your code was still running after {CPU_SECONDS} seconds: an endless loop?"
                )
                self.report("fatal", problem, faults.running_line(self.filename))
            elif time.monotonic() > deadlines[1]:
                line = faults.running_line(self.filename)
                problem = "Your code never answered: it waits for something that does not come."
                self.report("fatal", problem, line or faults.waiting_line(self.filename, self.loop))
            else:
                continue
            os._exit(1)

    def on_breakpoint(self) -> None:
        if self.interactive:
            self.deadlines = None
            debug(sys._getframe(1), self.link, self.keyboard)

    def report(self, event: str, problem: str, line: int | None) -> None:
        self.link.send(EVENTS, [event, [problem, line]])

    def stop(self, error: BaseException) -> None:
        """End the check that is under way, since `error` leaves nothing to check."""
        self.report("fatal", *faults.describe(error, self.filename))

    def on_call(self, name: str, *arguments: Any) -> Awaitable[Any]:
        calls: dict[str, Callable[..., Awaitable[Any]]] = {
            "begin": self.begin,
            "drive": self.drive,
            "settle": self.settle,
            "end": self.end,
        }
        return calls[name](*arguments)

    async def begin(self, seconds: float) -> None:
        self.deadlines = time.process_time() + CPU_SECONDS, time.monotonic() + seconds
        for output in self.outputs:
            output.room = MAX_OUTPUT
        logging.root.handlers.clear()
        logging.root.setLevel(logging.WARNING)
        self.homework = sys.modules["homework"] = ModuleType("homework")
        self.homework.__file__ = str(Path("homework.py").absolute())
        exec(_compiled(self.source, self.filename), vars(self.homework))

    def drive(
        self, module: str, source: str | None, name: str, args: list[Any], kwargs: dict[str, Any]
    ) -> Awaitable[Any]:
        """Run a driver. Not `async`, so that its channels are open before their first message."""
        if source is not None:
            self.drivers[module] = sys.modules[module] = ModuleType(module)
            exec(compile(source, module, "exec"), vars(self.drivers[module]))
        driver = getattr(self.drivers.get(module) or importlib.import_module(module), name)
        keywords = {key: self.unpack(*value) for key, value in kwargs.items()}
        result: Awaitable[Any] = driver(self.homework, *(self.unpack(*a) for a in args), **keywords)
        return result

    def unpack(self, kind: str, value: Any, channel: int) -> Any:
        endpoint: Endpoint
        match kind:
            case "notes":
                endpoint = Notes(value)
            case "line":
                endpoint = Line()
            case "function":
                endpoint = Caller()
            case _:
                return value
        if channel not in self.link.endpoints:  # The same notes may go to two drivers.
            endpoint.attach(self.link, channel)
        return self.link.endpoints[channel]

    async def settle(self) -> None:
        for _ in range(40):  # Far more turns of the loop than a frame needs to reach the wire.
            await asyncio.sleep(0)

    async def end(self) -> None:
        if leftovers := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in leftovers:
                task.cancel()
            await asyncio.wait(leftovers)
        self.link.endpoints = {CALLS: self.link.endpoints[CALLS]}
        self.deadlines = None


@cache
def _compiled(source: str, filename: str) -> CodeType:
    return compile(source, filename, "exec", dont_inherit=True)


class _CrashReporter(logging.Handler):
    def __init__(self, runner: Runner) -> None:
        super().__init__(logging.ERROR)
        self._runner = runner

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.exc_info[1]:
            described = faults.describe(record.exc_info[1], self._runner.filename)
            self._runner.report("crash", *described)


class _NoFinishedCode(importlib.abc.MetaPathFinder):
    """Refuses at home the imports that the sandbox lacks, so that the marks are the same."""

    def find_spec(self, fullname: str, path: object, target: object = None) -> None:
        file = fullname.replace(".", "/")
        is_block = f"{file}.py" in BUILDING_BLOCKS or f"{file}/__init__.py" in BUILDING_BLOCKS
        if fullname.split(".")[0] in ("pkb", "solutions", "lessons", "tests") and not is_block:
            raise ImportError(
                f"Homework cannot import {fullname}. It may use the SDK, pkb.asking and "
                "pkb.host.wire; the rest is for you to write."
            )


def main(link: Link) -> NoReturn:
    """Serve the checks from the current folder, which is this process's own scratch space."""
    _, job = json.loads(next(link.lines()))
    Path("homework.py").write_text(job["source"], encoding="utf-8")
    if not job["finished_code"]:
        sys.meta_path.insert(0, _NoFinishedCode())
    Runner(link, job["source"], job["filename"], job["interactive"]).run()
