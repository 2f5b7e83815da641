"""`--watch`: notice each save, and say what it changed."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from click import style

from grader.feedback import marks
from grader.results import Result

POLL_SECONDS = 0.02


def saves(path: Path) -> Iterator[None]:
    """Yield now, and again whenever the file's content has changed.

    It polls, since one small file is cheap to read and WSL2, containers and network drives send
    no events. Comparing content also copes with editors that save by renaming.
    """
    graded = latest = None
    while True:
        with suppress(OSError):  # In the middle of a rename.
            before, latest = latest, path.read_bytes()
            if latest == before != graded:  # The same twice running, so not half written.
                graded = latest
                yield
        time.sleep(POLL_SECONDS)


def changes(before: Result, after: Result) -> list[str]:
    passed_before = {c.name for task in before.tasks for c in task.checks if c.passed}
    lines = []
    for check in (check for task in after.tasks for check in task.checks):
        if check.passed and check.name not in passed_before:
            lines.append(style(f"  now passes: {check.name}", fg="green"))
        elif check.failed_in and check.name in passed_before:
            lines.append(style(f"  now fails:  {check.name}", fg="red"))
    if not lines:
        return ["Since the last save: no check changed."]
    return [f"Since the last save: {marks(before)} → {marks(after)}", *lines]
