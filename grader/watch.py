"""`--watch`: notice each save, and say what it changed."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from click import style

from grader.feedback import marks, wrap
from grader.results import Result

POLL_SECONDS = 0.01
MOST_NAMED = 4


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


def changes(before: Result, after: Result, width: int) -> list[str]:
    passed_before = {c.name for task in before.tasks for c in task.checks if c.passed}
    checks = [check for task in after.tasks for check in task.checks]
    mended = [c.name for c in checks if c.passed and c.name not in passed_before]
    broken = [c.name for c in checks if c.failed_in and c.name in passed_before]
    if not mended and not broken:
        return ["Since the last save: no check changed."]
    lines = [f"Since the last save: {marks(before)} → {marks(after)}"]
    for label, names, colour in (("now passes", mended, "green"), ("now fails", broken, "red")):
        if len(names) > MOST_NAMED:
            names[MOST_NAMED - 1 :] = [f"{len(names) - MOST_NAMED + 1} more"]
        rows = wrap("\n".join(f"{label}: {name}" for name in names), "  ", width)
        lines += [style(row, fg=colour) for row in rows]
    return lines
