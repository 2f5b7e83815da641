"""The pytest plugin that runs each check in both eras, and gathers the results."""

from collections.abc import Iterator
from typing import cast

import pytest

from grader import stubs
from grader.advice import advice_for
from grader.checking.check import Check, Failure, check_of
from grader.checking.homework import Homework
from grader.checking.made import Made
from grader.checking.process import StudentProcess
from grader.course import CourseError
from grader.job import Job
from grader.results import CheckResult, Result, TaskResult
from grader.terminal import plain
from pkb.host.wire import HANDSHAKE, MODES

MAX_MESSAGE = 700
MAX_PRINTED = 2000


class Grading:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.process = StudentProcess(job)  # It warms up while pytest collects.
        self.checks: dict[Check, CheckResult] = {}
        self.errors: list[str] = []  # Faults of the checks or the machine, never of the student.
        self.load_failure: Failure | None = None
        self.fatal_to: Check | None = None  # It cost the process, so its other era is not tried.
        tasks = [job.lesson.task(job.task)] if job.task else job.lesson.tasks
        self.tasks = {
            t.id: TaskResult(
                t.id,
                t.points,
                stubs.first_line(job.source, t.id),
                stubs.is_untouched(job.source, t),
            )
            for t in tasks
        }

    def result(self) -> Result:
        self.errors += [f"{t.id} has no checks." for t in self.tasks.values() if not t.checks]
        if self.errors:
            raise CourseError(f"Lesson {self.job.lesson.number} was not graded. {self.errors[0]}")
        return Result(self.job.lesson.number, self.job.seed, list(self.tasks.values()))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.errors.append(f"Its checks do not load:\n{report.longreprtext}")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and report.when != "call":
            self.errors.append(report.longreprtext)

    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        known = [task.id for task in self.job.lesson.tasks]
        for item in items:
            if "check" not in vars(item.function) or check_of(item.function).task not in known:
                self.errors.append(f"{item.name} needs @check with one of the tasks {known}.")
        if self.errors:
            items.clear()
        items[:] = [item for item in items if check_of(item.function).task in self.tasks]
        for item in items:
            check = check_of(item.function)
            if check not in self.checks:
                hidden = item.path.is_relative_to(self.job.lesson.hidden_checks)
                self.checks[check] = CheckResult(check.name, check.read, hidden)
                self.tasks[check.task].checks.append(self.checks[check])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Function) -> None:
        """Skip a check whose failure would only repeat an earlier one."""
        check = check_of(item.function)
        basic = self.tasks[check.task].checks[0]
        needed = [basic, self.checks.get(check.after) if check.after else None]
        blocked = any(n and n is not self.checks[check] and not n.passed for n in needed)
        stopped = self.job.fail_fast and any(c.failed_in for c in self.checks.values())
        if blocked or stopped or check is self.fatal_to:
            pytest.skip()
        if self.load_failure is not None:  # Loading it again would only take as long again.
            self.fail(check, HANDSHAKE, self.load_failure)
            self.fatal_to = check
            pytest.skip()

    @pytest.fixture
    def made(self, request: pytest.FixtureRequest) -> Made:
        return Made(f"{self.job.seed} {check_of(request.function).name}")

    @pytest.fixture(params=list(MODES))
    def homework(self, request: pytest.FixtureRequest, made: Made) -> Iterator[Homework]:
        if not self.process.alive:
            self.process.close()
            self.process = StudentProcess(self.job)
        self.process.wait_until_ready()
        homework = Homework(self.process, request.param, made)
        yield homework
        if self.process.quit:
            self.errors.append("You quit the debugger.")
            request.session.shouldstop = True
        self.record(check_of(cast("pytest.Function", request.node).function), homework)

    def record(self, check: Check, homework: Homework) -> None:
        result, failure = self.checks[check], homework.failure
        if not result.failed_in:
            result.printed = (homework.stdout + homework.stderr)[:MAX_PRINTED]
        if failure is None and homework.finished:
            result.passed_in.append(homework.era)
            return
        failure = failure or Failure("The check was broken off before its end.")
        self.fail(check, homework.era, failure)
        result.frames[homework.era] = homework.frames
        if not homework.finished:
            self.fatal_to = check
        if not homework.loaded:
            self.load_failure = failure

    def fail(self, check: Check, era: str, failure: Failure) -> None:
        result = self.checks[check]
        if not result.failed_in:
            result.happened = plain(failure.happened[:MAX_MESSAGE])
            result.why = advice_for(result.happened) or failure.why or check.why
            result.line = failure.line
        result.failed_in.append(era)
