"""A scripted person at the keyboard, and a host for them to sit at."""

import asyncio

from pkb.commands.model_options import ModelOptions, router_from
from pkb.host.budget import Budget
from pkb.host.connection import Connection
from pkb.host.sampling import Sampler
from pkb.host.terminal import Terminal
from pkb.host.wire import in_memory


class Person(Terminal):
    """Types `lines`, and then Ctrl+D. All output is the real terminal's: read it with capsys."""

    def __init__(self, *lines, present=True):
        super().__init__()
        self.interactive = present
        self.lines = list(lines)

    def drop_typed_ahead(self):
        """This person waits for each question."""

    async def read_line(self):
        await asyncio.sleep(0)
        if not self.lines:
            raise EOFError
        return self.lines.pop(0)


def connect(server, person, era=None, router=None, calls=10, tokens=200_000, **options):
    router = router or router_from(ModelOptions())
    sampler = Sampler(router, person, Budget(calls, tokens), **options)
    return Connection(lambda: in_memory(server), person, sampler, era)
