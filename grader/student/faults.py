"""Boil an exception, or a stuck process, down to one sentence and one line of the homework."""

import asyncio
import sys
import traceback
from collections.abc import Iterable, Iterator
from types import FrameType
from typing import Any

from pydantic import ValidationError


def describe(error: BaseException, filename: str) -> tuple[str, int | None]:
    """What went wrong and on which line, from under the SDK's wrappers and task groups."""
    chain = list(_unwrapped(error))
    for cause in chain:
        if isinstance(cause, SyntaxError) and cause.filename == filename:
            return f"{type(cause).__name__}: {cause.msg}", cause.lineno
        if line := _last_line(traceback.walk_tb(cause.__traceback__), filename):
            return _sentence(cause), line
    return _sentence(chain[-1]), None


def _unwrapped(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions:
            yield from _unwrapped(member)
        return
    yield error
    if error.__cause__ is not None:
        yield from _unwrapped(error.__cause__)


def _sentence(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return "Your code called sys.exit, which ends the whole server. Return or raise instead."
    if isinstance(error, ValidationError):  # Its own text runs to a screen, with links.
        first = error.errors()[0]
        where = ".".join(map(str, (error.title, *first["loc"])))
        return f"ValidationError in {where}: {first['msg']} (got {type(first['input']).__name__})."
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def running_line(filename: str) -> int | None:
    """The line of the homework that some thread is on."""
    stacks = (list(traceback.walk_stack(frame)) for frame in sys._current_frames().values())
    return next(filter(None, (_last_line(reversed(stack), filename) for stack in stacks)), None)


def waiting_line(filename: str, loop: asyncio.AbstractEventLoop) -> int | None:
    """The line of the homework at which some task waits."""
    stacks = (_awaited(task.get_coro()) for task in asyncio.all_tasks(loop))
    return next(filter(None, (_last_line(stack, filename) for stack in stacks)), None)


def _awaited(coroutine: Any) -> Iterator[tuple[FrameType, int]]:
    while frame := getattr(coroutine, "cr_frame", None):
        yield frame, frame.f_lineno
        coroutine = coroutine.cr_await


def _last_line(stack: Iterable[tuple[FrameType, int]], filename: str) -> int | None:
    lines = [line for frame, line in stack if frame.f_code.co_filename == filename]
    return lines[-1] if lines else None
