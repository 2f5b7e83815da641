"""The checks' view of a real folder. It is all hearsay in JSON: no check opens a path."""

from contextlib import asynccontextmanager
from types import SimpleNamespace

from grader.checking import Line
from grader.student import bridge
from tests.lesson05 import drivers


@asynccontextmanager
async def serve_folder(homework, files, *, links=None, refuse=None):
    """Serve the student's `Folder` on the `notes/` part of `files`. Gives a client and `disk`.

    `disk` has `base`, `links` and `old_modes` at once, and `files`, `modes` and `steps` after
    the block.
    """
    line = Line()
    report = homework.run(drivers.serve_folder, line, files, links or {}, refuse)
    disk = SimpleNamespace(**await line.receive())
    async with homework.client(bridge.transport(line)) as client:
        yield client, disk
    vars(disk).update(await report)
