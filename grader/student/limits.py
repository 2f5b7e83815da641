"""Limits that a submission's process sets on itself, and cannot lift again. Linux only."""

import os
import resource
from contextlib import suppress
from pathlib import Path

MEGABYTE = 1024 * 1024
LIMITS = {
    resource.RLIMIT_AS: 1024 * MEGABYTE,
    resource.RLIMIT_CORE: 0,
    resource.RLIMIT_FSIZE: 16 * MEGABYTE,
    resource.RLIMIT_NOFILE: 256,
    resource.RLIMIT_NPROC: 64,  # Threads count too.
}


def confine(uid: int) -> None:
    """Take on the limits and, since root is exempt from some of them, become the user `uid`."""
    with suppress(OSError):  # If memory does run out, the kernel ends this process first.
        Path("/proc/self/oom_score_adj").write_text("1000")
    for limit, value in LIMITS.items():
        resource.setrlimit(limit, (value, value))
    if os.getuid() == 0:
        os.setgroups([])
        os.setgid(uid)
        os.setuid(uid)
