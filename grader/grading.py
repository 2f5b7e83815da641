"""Grade one homework file: run its lesson's checks under pytest."""

import multiprocessing
import os
import signal
import sys
from multiprocessing.connection import Connection

import pytest
import pytest_asyncio.plugin

from grader.checking.plugin import Grading
from grader.course import CourseError
from grader.job import Job
from grader.results import Result

# Neither the user's pytest settings nor their plugins may change a grade; each also costs time.
UNUSED_PLUGINS = (
    "cacheprovider capture debugging doctest faulthandler junitxml legacypath logging pastebin "
    "recwarn setuponly setupplan stepwise subtests terminal threadexception unittest "
    "unraisableexception warnings"
)
PYTEST_OPTIONS = [
    f"--config-file={os.devnull}",
    "--noconftest",
    "--disable-plugin-autoload",
    "--assert=plain",
    "--import-mode=importlib",
    "--asyncio-mode=auto",
    "--override-ini=asyncio_default_fixture_loop_scope=function",
    *(f"-pno:{name}" for name in UNUSED_PLUGINS.split()),
]


def grade(job: Job) -> Result:
    """Grade in this process. pytest keeps what it imports, so do this only once in each."""
    folders = [job.lesson.checks]
    if job.hidden_checks and job.lesson.hidden_checks.is_dir():
        folders.append(job.lesson.hidden_checks)
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    if job.task:
        job.lesson.task(job.task)
    grading = Grading(job)
    try:
        arguments = [*PYTEST_OPTIONS, f"--rootdir={job.lesson.root}", *map(str, folders)]
        code = pytest.main(arguments, plugins=[pytest_asyncio.plugin, grading])
    finally:
        grading.process.close()
    if code == pytest.ExitCode.INTERRUPTED and not grading.errors:
        raise KeyboardInterrupt
    if code == pytest.ExitCode.INTERNAL_ERROR:
        grading.errors.append("pytest itself failed.")
    return grading.result()


def grade_afresh(job: Job) -> Result:
    """Grade in a new process, so that nothing is left from an earlier run. Thread-safe."""
    context: multiprocessing.context.SpawnContext | multiprocessing.context.ForkServerContext
    if sys.platform == "win32":
        context = multiprocessing.get_context("spawn")
    else:
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["grader.warm"])
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_grade_and_send, args=(job, sender))
    with receiver:
        with sender:
            process.start()
        try:
            outcome: Result | str = receiver.recv()
        except EOFError:
            outcome = "The grading process was stopped before it finished."
    process.join()
    process.close()
    if isinstance(outcome, str):
        raise CourseError(outcome)
    return outcome


def _grade_and_send(job: Job, sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # The parent reports Ctrl+C; just go.
    if job.interactive:
        sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
    try:
        sender.send(grade(job))
    except CourseError as error:
        sender.send(error.message)
