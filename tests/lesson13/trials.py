"""Try a task's tests on right and broken servers.

The servers stay in this process, and the tests get only a transport. A failure counts only if the
bug made a difference in that run, and if the test then tells right from broken in an order that
it cannot know. So failing always, by turns or by luck earns nothing.
"""

import itertools
import random

import anyio

from grader.checking import Line, expect, fail
from grader.checking.check import Failure
from grader.checking.server import serve
from pkb.host.wire import MODES
from tests.lesson13 import drivers
from tests.lesson13.servers import STYLES, Variant

MAX_TESTS = 30
PREFIXES = ["test_append_note", "test_search_notes", "test_summarize", "test_delete_note"]
# Whether each server of a retrial is broken. There is always one of each kind.
ORDERS = [order for order in itertools.product([False, True], repeat=4) if len(set(order)) == 2]


class Trial:
    def __init__(self, homework, made, task, basic):
        self.homework, self.prefix = homework, f"test_{task}"
        self.random = random.Random(f"{made.word()} {homework.era}")
        # Retrials are most of the cost, so past the basic check one era of the two has them.
        self.retries = basic or made.random.choice(list(MODES)) == homework.era
        homework.crashes_allowed = True  # An assert in a callback is a way for a test to fail.

    async def tests(self):
        names = await self.homework.run(drivers.list_tests, self.prefix)
        expect(
            names,
            f"The file has no test function whose name begins with {self.prefix}.",
            why="The grader tells by its name which task a test belongs to.",
        )
        expect(len(names) <= MAX_TESTS, f"{len(names)} tests are over the limit of {MAX_TESTS}.")
        return list(enumerate(names))

    def variant(self, bug):
        return Variant(self.random.choice(STYLES), bug, self.homework.era)

    async def fails(self, index, name, variant):
        """Whether the test fails on this server. To fail when all was well fails the check."""
        lines = []

        async def start_server(notes):
            lines.append(line := Line())
            number = len(lines)
            await self.homework.run(drivers.hand_over, number, line)
            self.homework.frames = []
            servers.start_soon(serve, line, variant.build(notes), self.homework.frames)
            return number

        async with anyio.create_task_group() as servers:
            mode = self.homework.mode
            fault = await self.homework.run(
                drivers.run_test, self.prefix, index, mode, start_server
            )
            for line in lines:
                await line.aclose()
        if fault and not variant.went_wrong:
            raise false_alarm(name, *fault, variant.replies[-3:])
        return bool(fault)

    async def expect_no_false_alarm(self):
        runs = list(itertools.product(await self.tests(), STYLES))
        self.random.shuffle(runs)
        for test, style in runs:
            await self.fails(*test, Variant(style))

    async def expect_to_catch(self, bug, described):
        """`described` finishes the words "a server that"."""
        witnesses = []
        for index, name in await self.tests():
            variant = self.variant(bug)
            if await self.fails(index, name, variant):
                if self.retries:
                    await self.retry(index, name, bug)
                return
            if variant.went_wrong:
                witnesses.append(name)
        passed = f"Your tests all passed on a server that {described}."
        if witnesses:
            fail(f"{passed} It went wrong during {witnesses[0]}, and no assert noticed.")
        missed = f"{passed} No test gave it the chance to go wrong"
        if strays := await self.homework.run(drivers.stray_tests, PREFIXES):
            fail(
                f"{missed}. The grader did not run {', '.join(strays)}: this task's tests are "
                f"the functions whose names begin with {self.prefix}."
            )
        fail(f"{missed}: a case is missing.")

    async def retry(self, index, name, bug):
        for broken in self.random.choice(ORDERS):
            expect(
                await self.fails(index, name, self.variant(bug if broken else None)) == broken,
                f"{name} failed on a broken server, and then passed on one with the same bug.",
                why="A verdict must depend on the server alone, not on chance or on earlier runs.",
            )


def false_alarm(name, problem, line, replies):
    happened = f"{name} failed ({problem}) on a server that kept every promise."
    if problem.startswith("MCPError"):
        why = (
            "A JSON-RPC error left the test. If you expected it, `pytest.raises` belongs inside "
            "the `async with`. If not, the server's question may lack a callback that works."
        )
    else:
        happened += f" It had replied {', then '.join(replies)}." if replies else ""
        why = (
            "A test that fails on right code gets deleted. Assert only what the task promises: "
            "right servers differ in the rest, such as wording and order."
        )
    return Failure(happened, why, line if isinstance(line, int) else None)


async def catches(homework, made, task, bug, described, *, basic=False):
    trial = Trial(homework, made, task, basic)
    if basic:
        await trial.expect_no_false_alarm()
    await trial.expect_to_catch(bug, described)
