"""The link between the checks and the student's process: JSON lines on a pair of pipes.

Each message is `[channel, value]`. A channel joins two endpoints, one in each process. All
channels share the pipes, so a note written before a reply is seen before that reply.
"""

import asyncio
import itertools
import json
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping, MutableMapping
from contextlib import suppress
from typing import IO, Any

import anyio
from anyio.abc import ObjectStream

MAX_MESSAGE_BYTES = 8_000_000

# Channels that are always there. The rest are numbered as they are needed.
EVENTS = "events"  # The student's process reports output and faults; the checks start it off.
CALLS = "calls"  # The checks run something in the student's process.


class Link:
    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self._reader = reader
        self._writer = writer
        self._writing = threading.Lock()
        self.endpoints: dict[int | str, Endpoint] = {}

    def send(self, channel: int | str, value: Any) -> None:
        line = json.dumps([channel, value]).encode() + b"\n"
        # A write to a dead process needs no report: the reading side notices the end.
        with self._writing, suppress(OSError, ValueError):
            self._writer.write(line)
            self._writer.flush()

    def lines(self) -> Iterator[bytes]:
        """Block for each message. One over the limit comes cut off, and so is not JSON."""
        return iter(lambda: self._reader.readline(MAX_MESSAGE_BYTES), b"")

    def deliver(self, channel: int | str, value: Any) -> None:
        """Hand a message to its endpoint, on the event loop's thread."""
        if channel in self.endpoints:
            self.endpoints[channel].deliver(value)

    def close(self) -> None:
        for pipe in (self._writer, self._reader):
            with suppress(OSError):
                pipe.close()


class Endpoint:
    """One end of a channel. It sends nothing until it is attached."""

    _link: Link | None = None

    def attach(self, link: Link, channel: int | str) -> None:
        self._link = link
        self._channel = channel
        link.endpoints[channel] = self

    def post(self, value: Any) -> None:
        if self._link is not None:
            self._link.send(self._channel, value)

    def deliver(self, value: Any) -> None:
        raise NotImplementedError


class Line(Endpoint, ObjectStream[Any]):
    """A two-way stream of JSON values. Closing either end closes both."""

    def __init__(self) -> None:
        self._inbox: asyncio.Queue[list[Any]] = asyncio.Queue()  # Of [value], then [] to end.

    def deliver(self, value: list[Any]) -> None:
        self._inbox.put_nowait(value)

    async def send(self, item: Any) -> None:
        self.post([item])

    async def receive(self) -> Any:
        if not (boxed := await self._inbox.get()):
            self.deliver([])  # So that the next reader learns it too.
            raise anyio.EndOfStream
        return boxed[0]

    async def send_eof(self) -> None:
        self.post([])

    async def aclose(self) -> None:
        self.post([])
        self.deliver([])


class Notes(Endpoint, MutableMapping[str, str]):
    """The notes, kept alike in both processes."""

    def __init__(self, notes: Mapping[str, str] | None = None) -> None:
        self._notes = dict(notes or {})
        # What the other process did, in order: (id, text), with None for a deleted note.
        self.changes: list[tuple[str, str | None]] = []

    def deliver(self, value: tuple[str, str | None]) -> None:
        note_id, text = value
        self.changes.append((note_id, text))
        if text is None:
            self._notes.pop(note_id, None)
        else:
            self._notes[note_id] = text

    def __setitem__(self, note_id: str, text: str) -> None:
        if not isinstance(note_id, str) or not isinstance(text, str):
            kinds = f"{type(note_id).__name__} and {type(text).__name__}"
            raise TypeError(f"A note's id and text must both be str, not {kinds}.")
        self._notes[note_id] = text
        self.post([note_id, text])

    def __delitem__(self, note_id: str) -> None:
        del self._notes[note_id]
        self.post([note_id, None])

    def __getitem__(self, note_id: str) -> str:
        return self._notes[note_id]

    def __iter__(self) -> Iterator[str]:
        return iter(self._notes)

    def __len__(self) -> int:
        return len(self._notes)

    def __repr__(self) -> str:
        return repr(self._notes)


class Caller(Endpoint):
    """Calls the function of a `Callee` in the other process, with JSON arguments."""

    def __init__(self) -> None:
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}

    def __call__(self, *arguments: Any) -> asyncio.Future[Any]:
        number = next(self._numbers)
        self._waiting[number] = asyncio.get_running_loop().create_future()
        self.post([number, arguments])
        return self._waiting[number]

    def deliver(self, value: tuple[int, Any]) -> None:
        number, result = value
        if not (future := self._waiting.pop(number)).cancelled():
            future.set_result(result)


class Callee(Endpoint):
    def __init__(
        self, function: Callable[..., Awaitable[Any]], on_error: Callable[[Exception], None]
    ) -> None:
        self._function = function
        self._on_error = on_error
        self._running: set[asyncio.Task[None]] = set()

    def deliver(self, value: tuple[int, list[Any]]) -> None:
        number, arguments = value
        try:
            task = asyncio.create_task(self._answer(number, self._function(*arguments)))
        except Exception as error:
            self._on_error(error)
        else:
            self._running.add(task)
            task.add_done_callback(self._running.discard)

    async def _answer(self, number: int, result: Awaitable[Any]) -> None:
        try:
            self.post([number, await result])
        except Exception as error:
            self._on_error(error)
