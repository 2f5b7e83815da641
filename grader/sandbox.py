"""The bubblewrap sandbox: Python, the building blocks, an empty folder, and nothing else."""

import importlib.util
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from grader.course import ROOT, CourseError
from grader.student import BUILDING_BLOCKS

ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "MALLOC_ARENA_MAX": "1"}
MAX_MEMORY = 1024**3  # Of all a submission's processes together.
SCRATCH = "/scratch"
SCRATCH_BYTES = 64 * 1024**2
# Programs and libraries only: /usr/src, /usr/local/share and the like may hold people's files.
SYSTEM = ["/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib"]


def wrap(command: list[str]) -> list[str]:
    arguments = [shutil.which("bwrap") or "bwrap", "--die-with-parent", "--new-session"]
    if os.getuid() == 0:
        # Root keeps just enough to become another user; see grader/student/limits.py.
        arguments += ["--unshare-ipc", "--unshare-pid", "--unshare-net", "--unshare-uts"]
        arguments += ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    else:
        arguments += ["--unshare-all"]
    arguments += ["--proc", "/proc", "--dev", "/dev"]
    arguments += ["--perms", "1777", "--size", str(SCRATCH_BYTES), "--tmpfs", SCRATCH]
    visible = _visible()
    for folder in sorted({parent for path in visible for parent in path.parents} - {Path("/")}):
        arguments += ["--perms", "0755", "--dir", str(folder)]
    for path in visible:
        arguments += ["--ro-bind-try", str(path), str(path)]
    arguments += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", SCRATCH]
    return [*arguments, "--setenv", "TMPDIR", SCRATCH, "--setenv", "HOME", SCRATCH, *command]


def _visible() -> list[Path]:
    python = Path(sys.base_prefix)
    ours = [ROOT / name for name in ["grader/__init__.py", "grader/student", *BUILDING_BLOCKS]]
    compiled = [importlib.util.cache_from_source(str(p)) for p in ours if p.suffix == ".py"]
    paths: list[str | Path] = [
        *SYSTEM,
        "/etc/ld.so.cache",
        python / "bin",
        python / "lib",
        sys.prefix,
    ]
    return [*dict.fromkeys(Path(path) for path in (*paths, *ours, *compiled))]


def require() -> None:
    """Stop, before any submission runs, unless the sandbox works on this machine."""
    if sys.platform != "linux":
        problem = "The sandbox needs Linux."
    elif shutil.which("bwrap") is None:
        problem = "bubblewrap is not installed: `sudo apt install bubblewrap`."
    else:
        trial = subprocess.run(wrap([sys.executable, "-c", ""]), capture_output=True, text=True)
        if trial.returncode == 0:
            return
        problem = f"bubblewrap does not work here: {trial.stderr.strip()}"
    raise CourseError(
        f"There is no sandbox to run other people's code in. {problem}\n"
        "To run it with your own rights and files all the same, add --trust."
    )


def over_memory(pid: int) -> bool:
    import psutil  # Only class grading pays for this import.

    with suppress(psutil.Error):
        family = psutil.Process(pid).children(recursive=True)
        return sum(process.memory_info().rss for process in family) > MAX_MEMORY
    return False
