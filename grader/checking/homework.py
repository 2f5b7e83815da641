"""The `homework` fixture: one check's hold on the student's code, which is in another process."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from typing import Any

import anyio
from mcp import Client, MCPError
from mcp.client import Transport

from grader.checking.check import Failure
from grader.checking.client import FormAnswer, ModelReply, ScriptedClient
from grader.checking.made import Made
from grader.checking.process import StudentProcess
from grader.student import bridge
from grader.student.link import CALLS, Callee, Caller, Endpoint, Line, Notes
from pkb.host.wire import MODES, Frame, recorded

Driver = Callable[..., Awaitable[Any]]


class Homework:
    def __init__(self, process: StudentProcess, era: str, made: Made) -> None:
        self.era = era
        self.mode = MODES[era]
        self.frames: list[Frame] = []  # Of the latest connection; `--trace` shows them.
        self.stdout = self.stderr = ""
        self.crashes_allowed = False  # Set it in a check that makes a handler crash on purpose.
        self.failure: Failure | None = None
        self.loaded = self.finished = False
        self._process = process
        self._made = made
        self._call = Caller()
        self._channels: dict[int, int] = {}
        self._scope: anyio.CancelScope | None = None

    @asynccontextmanager
    async def connect(
        self,
        notes: Notes,
        *,
        driver: Driver = bridge.serve,
        options: dict[str, Any] | None = None,
        **script: Any,
    ) -> AsyncIterator[ScriptedClient]:
        """Serve the student's `build(notes, **options)`, and connect as `client(**script)` does."""
        line = Line()
        self.run(driver, line, notes, **(options or {}))
        async with self.client(bridge.transport(line), **script) as client:
            yield client

    @asynccontextmanager
    async def client(
        self,
        transport: Transport,
        *,
        replies: Iterable[ModelReply] = (),
        answers: Iterable[FormAnswer] = (),
        while_asked: Callable[[], Awaitable[None]] | None = None,
        sampling: bool = True,
        elicitation: bool = True,
        **sdk_options: Any,
    ) -> AsyncIterator[ScriptedClient]:
        """A scripted client in this check's era. It awaits `while_asked` before each answer."""
        client = ScriptedClient(self._made, replies, answers, while_asked)
        self.frames = client.frames
        async with Client(
            recorded(transport, client.frames),
            mode=self.mode,
            sampling_callback=client.sample if sampling else None,
            elicitation_callback=client.elicit if elicitation else None,
            **{"validate_tool_results": False, "cache": None, **sdk_options},
        ) as client.sdk:
            yield client

    def run(self, driver: Driver, /, *args: Any, **kwargs: Any) -> asyncio.Future[Any]:
        """Start `driver(homework_module, ...)` in the student's process; await it for its result.

        An argument is JSON, `Notes`, a `Line`, or an async function that stays here and is called
        from there with JSON. An exception that leaves the driver fails the check.
        """
        module = driver.__module__
        source = None
        if not module.startswith("grader.") and module not in self._process.drivers:
            self._process.drivers.add(module)
            source = inspect.getsource(inspect.getmodule(driver) or driver)
        packed = {key: self._pack(value) for key, value in kwargs.items()}
        return self._call(
            "drive", module, source, driver.__name__, [*map(self._pack, args)], packed
        )

    async def settle(self) -> None:
        """Wait until all that the student's event loop can do at once is done, and seen here."""
        await self._call("settle")
        for _ in range(10):
            await asyncio.sleep(0)

    def _pack(self, value: Any) -> tuple[str, Any, int]:
        kind, contents = "function", None
        endpoint: Endpoint = value
        if isinstance(value, Notes):
            kind, contents = "notes", dict(value)
        elif isinstance(value, Line):
            kind = "line"
        elif callable(value):
            endpoint = Callee(value, self._stop)
        else:
            return "json", value, 0
        channel = self._channels.setdefault(id(endpoint), next(self._process.channels))
        endpoint.attach(self._process.link, channel)
        return kind, contents, channel

    async def supervise(
        self, test: Callable[[], Awaitable[None]], seconds: float
    ) -> Failure | None:
        """Run a check to its end, whatever the student's code does, and return its failure."""
        self._call.attach(self._process.link, CALLS)
        with anyio.CancelScope() as self._scope, self._process.watched(self._on_event, seconds):
            await self._call("begin", seconds)
            self.loaded = True
            try:
                await test()
            except Exception as error:
                self.failure = self.failure or _as_failure(error)
            await self._call("end")
            self.finished = True
        if not self.finished:
            self._process.kill()  # It may be stuck or half broken; the next check gets a new one.
        return self.failure

    def _on_event(self, event: str, value: Any) -> None:
        if event == "stdout":
            self.stdout += value
        elif event == "stderr":
            self.stderr += value
        elif event == "fatal":
            self._stop(_fault(*value))
        elif event == "crash" and not self.crashes_allowed:
            self.failure = self.failure or _fault(*value)

    def _stop(self, error: Exception) -> None:
        # A fault of the student's code explains a check's failure better than the check can.
        if self._scope is not None and not self._scope.cancel_called:
            if self.failure is None or self.failure.line is None:
                self.failure = _as_failure(error)
            self._scope.cancel()


def _fault(problem: object, line: object) -> Failure:
    return Failure(str(problem), line=line if isinstance(line, int) else None)


def _as_failure(error: BaseException) -> Failure:
    while isinstance(error, BaseExceptionGroup):
        error = (error.subgroup(Failure) or error).exceptions[0]
    if isinstance(error, Failure):
        return error
    if isinstance(error, MCPError):
        return Failure(f"A request failed with the JSON-RPC error {error.code} {error.message!r}.")
    return Failure(f"The check could not use your code's answer ({type(error).__name__}: {error}).")
