"""What the site shows of a lab: its printed output, and its trace in both eras."""

import io
from contextlib import redirect_stdout
from pathlib import Path

from grader import viewer
from grader.course import ROOT
from grader.labs.catalogue import Lab
from grader.labs.runner import run
from pkb.host.wire import MODES


def heading(era: str) -> str:
    return f"── {viewer.ERA_NAMES[era]} era, {era} ".ljust(60, "─")


async def record(lab: Lab) -> dict[Path, str]:
    """Run the lab as `nox -s lab` does, and return the text that each of its files should hold."""
    traces, outputs = {}, []
    for era in MODES:
        with redirect_stdout(io.StringIO()) as printed:
            traces[era] = await run(lab, era)
        outputs.append(f"{heading(era)}\n{printed.getvalue()}")
    trace = viewer.fragment(lab.name, traces, f"{lab.command} --show-sequence")
    files = {ROOT / "lessons" / "traces" / f"{lab.name}.html": trace}
    if lab.name.startswith("lesson"):
        files[ROOT / "lessons" / lab.name / "lab-output.txt"] = "\n".join(outputs)
    return files
