"""A check: one sentence about a task, and a test that says why when the sentence is false."""

import functools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import pytest

Test = Callable[..., Awaitable[None]]


@dataclass(frozen=True)
class Check:
    task: str
    name: str
    why: str
    read: str
    after: "Check | None"
    seconds: float


class Failure(Exception):
    def __init__(self, happened: str, why: str | None = None, line: int | None = None) -> None:
        self.happened = happened
        self.why = why
        self.line = line


def check(
    task: str, name: str, *, why: str, read: str, after: Test | None = None, seconds: float = 15
) -> Callable[[Test], Test]:
    """Make a test that takes `homework` a check. A task's first check is its basic one.

    `name` is a plain sentence that is true of a right answer, `why` says why it matters, and
    `read` is a heading on the lesson's page. The check is skipped if the one it comes `after`
    failed, so that one cause shows once. The student's code has `seconds` to get through it.
    """
    described = Check(task, name, why, read, check_of(after) if after else None, seconds)

    def decorate(test: Test) -> Test:
        @functools.wraps(test)
        async def supervised(**fixtures: Any) -> None:
            failure = await fixtures["homework"].supervise(lambda: test(**fixtures), seconds)
            if failure is not None:
                pytest.fail(failure.happened, pytrace=False)

        vars(supervised)["check"] = described
        return supervised

    return decorate


def check_of(test: Test) -> Check:
    described: Check = vars(test)["check"]
    return described


def expect(condition: object, happened: str, *, why: str | None = None) -> None:
    """Fail unless `condition` holds. Say what happened and what was expected, never the answer."""
    if not condition:
        fail(happened, why=why)


def fail(happened: str, *, why: str | None = None) -> NoReturn:
    raise Failure(happened, why)
