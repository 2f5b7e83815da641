"""Start the student's process: as a fork where that is safe, otherwise as a new interpreter."""

import gc
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from grader import sandbox
from grader.course import ROOT
from grader.job import Isolation
from grader.student import runner
from grader.student.link import Link


@dataclass
class Child:
    pid: int
    reader: IO[bytes]
    writer: IO[bytes]
    wait: Callable[[], object]
    scratch: str
    confined: bool = False

    def kill(self) -> None:
        with suppress(OSError):
            if sys.platform == "win32":
                os.kill(self.pid, signal.SIGTERM)
            else:
                os.kill(self.pid, signal.SIGKILL)
                os.killpg(self.pid, signal.SIGKILL)

    def over_memory(self) -> bool:
        return self.confined and sandbox.over_memory(self.pid)

    def clean_up(self) -> None:
        self.wait()
        shutil.rmtree(self.scratch, ignore_errors=True)


def launch(isolation: Isolation) -> Child:
    scratch = tempfile.mkdtemp(prefix="homework-")
    # A fork has the SDK loaded already. macOS does not promise that a fork works.
    if isolation is Isolation.NONE and sys.platform == "linux":
        return _fork(scratch)
    return _spawn(isolation, scratch)


def _fork(scratch: str) -> Child:
    (child_reads, we_write), (we_read, child_writes) = os.pipe(), os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        pid = os.fork()  # Python warns of our other threads; the child uses nothing of theirs.
    if pid == 0:
        try:
            gc.freeze()
            os.setsid()
            os.close(we_write)
            os.close(we_read)
            os.chdir(scratch)
            os.environ["TMPDIR"] = tempfile.tempdir = scratch
            for descriptor in (0, 1, 2):
                os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
            runner.main(Link(os.fdopen(child_reads, "rb"), os.fdopen(child_writes, "wb")))
        finally:
            os._exit(1)
    os.close(child_reads)
    os.close(child_writes)
    reader, writer = os.fdopen(we_read, "rb"), os.fdopen(we_write, "wb")
    return Child(pid, reader, writer, lambda: os.waitpid(pid, 0), scratch)


def _spawn(isolation: Isolation, scratch: str) -> Child:
    command = [sys.executable, "-X", "utf8", "-m", "grader.student"]
    environment = {"PYTHONPATH": str(ROOT), "TMPDIR": scratch}
    if isolation is Isolation.NONE:
        environment = os.environ | environment
    else:
        uid = random.SystemRandom().randrange(60_000, 65_000)  # No account, so no shared limits.
        command.append(str(uid))
        environment |= sandbox.ENVIRONMENT
    if isolation is Isolation.USER:
        shutil.chown(scratch, uid, uid)
    if isolation is Isolation.SANDBOX:
        command = sandbox.wrap(command)
    process = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=scratch,
        env=environment,
        start_new_session=True,
    )
    assert process.stdout is not None
    assert process.stdin is not None
    confined = isolation is not Isolation.NONE
    return Child(process.pid, process.stdout, process.stdin, process.wait, scratch, confined)
