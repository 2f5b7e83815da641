"""Show how far a call has got."""

import time

from mcp.shared.dispatcher import ProgressFnT

from pkb.host.terminal import Terminal, one_line

SECONDS_BETWEEN_LINES = 1.0


def progress_lines(terminal: Terminal) -> ProgressFnT:
    """A callback for one call. A quick call prints nothing, and nothing breaks into a prompt."""
    last = time.monotonic()

    async def report(progress: float, total: float | None, message: str | None) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LINES and not terminal.attention.locked():
            last = time.monotonic()
            done = f"{progress:g} of {total:g}" if total else f"{progress:g}"
            terminal.quote(one_line(f"{done} {message or ''}"))

    return report
