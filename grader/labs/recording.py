"""What the site shows of a lab: its printed output, and its trace in both eras."""

import asyncio
import io
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path

from grader import viewer
from grader.course import ROOT
from grader.labs.catalogue import Lab
from grader.labs.runner import run
from pkb.host.wire import MODES


def heading(era: str) -> str:
    return f"── {viewer.ERA_NAMES[era]} era, {era} ".ljust(60, "─")


def record(lab: Lab) -> dict[Path, str]:
    """Run the lab as `nox -s lab` does, and return the text that each of its files should hold.

    It gets a process of its own, since one lab's logging or telemetry would show in the next.
    """
    if sys.platform == "win32":
        context = multiprocessing.get_context("spawn")
    else:
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__])  # The SDK is then imported once for all labs.
    with ProcessPoolExecutor(1, context) as process:
        return process.submit(_record_here, lab).result()


def _record_here(lab: Lab) -> dict[Path, str]:
    traces, outputs = {}, []
    for era in MODES:
        with redirect_stdout(io.StringIO()) as printed:
            traces[era] = asyncio.run(run(lab, era))
        outputs.append(f"{heading(era)}\n{printed.getvalue()}")
    trace = viewer.fragment(lab.name, traces, f"{lab.command} --show-sequence")
    files = {ROOT / "lessons" / "traces" / f"{lab.name}.html": trace}
    if lab.name.startswith("lesson"):
        files[ROOT / "lessons" / lab.name / "lab-output.txt"] = "\n".join(outputs)
    return files
