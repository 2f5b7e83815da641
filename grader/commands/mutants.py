"""`nox -s mutants`"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import click

from grader.course import Lesson, find_lesson, numbers
from grader.grading import grade_afresh
from grader.job import Job
from grader.mutants import Mutant, harmless_changes, mutants

REQUIRED = 0.95


@click.command()
@click.argument("names", nargs=-1, metavar="[NN]...")
@click.option("--task", metavar="ID", help="Mutate this task only.")
def command(names: tuple[str, ...], task: str | None) -> None:
    """Grade mutants of the references, and list those that get full marks."""
    passed = [report(find_lesson(name), task) for name in names or numbers()]
    sys.exit(not all(passed))


def report(lesson: Lesson, task: str | None) -> bool:
    def survives(mutant: Mutant) -> bool:
        job = Job(lesson, mutant.source, seed=0, task=mutant.task, fail_fast=True)
        return grade_afresh(job).passed

    chosen = [m for m in mutants(lesson) if task is None or m.task == lesson.task(task).id]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        survivors = [
            m for m, alive in zip(chosen, pool.map(survives, chosen), strict=True) if alive
        ]
    harmless = harmless_changes(lesson)
    missed = [mutant for mutant in survivors if mutant.change not in harmless]
    killed = len(chosen) - len(survivors)
    share = killed / max(killed + len(missed), 1)
    click.echo(
        f"{lesson.name}: {len(chosen)} mutants, {killed} killed, "
        f"{len(survivors) - len(missed)} harmless, {len(missed)} missed: {share:.1%}"
    )
    for mutant in missed:
        click.echo(f"  {mutant.task}, line {mutant.line}: {mutant.change}")
    return share >= REQUIRED
