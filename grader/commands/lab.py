"""`nox -s lab`: run a lesson's lab, or a case of the trace lab."""

import asyncio
import importlib
import inspect
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from grader.course import ROOT, CourseError, shown
from grader.labs.catalogue import Lab, find, labs
from grader.labs.recording import heading
from grader.labs.runner import run
from grader.student.faults import describe
from pkb.host.sequence import diagram
from pkb.host.wire import HANDSHAKE, MODES, STATELESS, Frame

ERAS = {HANDSHAKE: HANDSHAKE, STATELESS: STATELESS, "handshake": HANDSHAKE, "stateless": STATELESS}


@contextmanager
def faults_in_one_line(lab: Lab) -> Iterator[None]:
    """Students change the labs, and the SDK's task groups would bury their error in a traceback."""
    try:
        yield
    except Exception as error:
        if not lab.module.startswith("lessons."):
            raise
        file = ROOT.joinpath(*lab.module.split(".")).with_suffix(".py")
        problem, line = describe(error, str(file))
        raise CourseError(f"{shown(file)}{f':{line}' if line else ''}: {problem}") from None


@click.command()
@click.argument("lesson", required=False)
@click.option("--case", metavar="NAME", help="Run a case of the trace lab.")
@click.option("--era", type=click.Choice(ERAS), help="Run in this era only.")
@click.option("--show-sequence", is_flag=True, help="Draw the frames as a sequence diagram.")
@click.option(
    "--json",
    "json_path",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write the frames of each era to this file.",
)
@click.option("--live", is_flag=True, help="Use the real service, in a lab that has a stand-in.")
def command(
    lesson: str | None,
    case: str | None,
    era: str | None,
    show_sequence: bool,
    json_path: Path | None,
    live: bool,
) -> None:
    """Run the lab of LESSON (such as 07), or a case, in both protocol eras."""
    if lesson and case:
        raise click.UsageError("Name a lesson or a case, not both.")
    if not (wanted := lesson or case):
        click.echo("Choose a lab. Add --show-sequence to see what goes over the wire.\n")
        click.echo("\n".join(f"  {lab.command}" for lab in labs().values()))
        return
    lab = find(wanted)
    with faults_in_one_line(lab):
        main = importlib.import_module(lab.module).main
    if live and "live" not in inspect.signature(main).parameters:
        raise click.UsageError("This lab calls no outside service. Run it without --live.")

    traces: dict[str, list[Frame]] = {}
    for each in [ERAS[era]] if era else MODES:
        click.secho(("\n" if traces else "") + heading(each), bold=True)
        with faults_in_one_line(lab):
            traces[each] = asyncio.run(run(lab, each, **({"live": True} if live else {})))
        if show_sequence:
            click.echo(f"\n{diagram(traces[each])}")
    if json_path:
        with click.open_file(json_path, "w", encoding="utf-8", lazy=True) as file:
            click.echo(json.dumps(traces, indent=2, ensure_ascii=False), file)
