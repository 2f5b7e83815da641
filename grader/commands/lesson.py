"""`nox -s lessonNN`"""

import json
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click

from grader import feedback, watch, workbook
from grader.course import CourseError, Lesson, find_lesson, read_text, shown
from grader.grading import grade, grade_afresh
from grader.job import Job
from grader.results import Result

File = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("name", metavar="")
@click.option("--task", metavar="ID", help="Grade this task only.")
@click.option("--watch", "watching", is_flag=True, help="Grade again at each save.")
@click.option("--hint", is_flag=True, help="Give the next hint for the first task that fails.")
@click.option("--trace", is_flag=True, help="Open the first failing exchange in a browser.")
@click.option("--reset", is_flag=True, help="Restore the stub, and keep a copy of your work.")
@click.option("--seed", type=int, help="Use the same notes as the run that printed this seed.")
@click.option("--solution", is_flag=True, help="Grade the reference solution.")
@click.option("--file", type=File, help="Grade this file. It runs with your rights, unconfined.")
@click.option("--json", "json_path", type=File, help="Also write the result here.")
def command(
    name: str,
    task: str | None,
    watching: bool,
    hint: bool,
    trace: bool,
    reset: bool,
    seed: int | None,
    solution: bool,
    file: Path | None,
    json_path: Path | None,
) -> None:
    """Grade a lesson's homework. The exit code is 0 only on full marks."""
    lesson = find_lesson(name)
    if solution and file:
        raise click.UsageError("Choose one of --solution and --file.")
    if reset and (solution or file or task):
        raise click.UsageError("--reset restores the whole of your own homework.py. Use it alone.")
    if reset:
        restore(lesson)
        return
    path = lesson.reference() if solution else file or lesson.homework
    if path == lesson.homework and not path.exists():
        raise CourseError(f"{shown(path)} is missing. Run: nox -s {lesson.name} -- --reset")

    def run(grader: Callable[[Job], Result]) -> Result:
        source = read_text(path)
        job = Job(lesson, source, str(path.absolute()), task=task, interactive=True)
        job = replace(job, hidden_checks=True, seed=job.seed if seed is None else seed)
        result = grader(job)
        click.echo(f"\n{feedback.render(lesson, result, shown(path), width())}")
        if path == lesson.homework and not task:
            workbook.remember_marks(lesson, source, {t.id: t.score for t in result.tasks})
        if json_path:
            write_json(result, json_path)
        if hint:
            click.echo(f"\n{feedback.hints(lesson, result, width())}")
        if trace:
            open_trace(lesson, result)
        return result

    if watching:
        keep_grading(path, lambda: run(grade_afresh))
    passed = run(grade).passed
    sys.stdout.flush()
    os._exit(0 if passed else 1)  # Taking the SDK apart object by object would add a tenth.


def width() -> int:
    return min(shutil.get_terminal_size().columns, 100)


def restore(lesson: Lesson) -> None:
    copy = workbook.reset(lesson)
    click.echo(f"{shown(lesson.homework)} is the stub again.")
    if copy:
        click.echo(f"Your work is kept in {shown(copy)}")


def keep_grading(path: Path, run: Callable[[], Result]) -> None:
    before = None
    try:
        for _ in watch.saves(path):
            click.clear()
            try:
                result = run()
            except CourseError as error:
                error.show()
            else:
                click.echo()
                if before:
                    click.echo("\n".join(watch.changes(before, result, width())))
                before = result
            click.echo(f"Watching {shown(path)}. Ctrl+C stops.")
    except KeyboardInterrupt:
        sys.exit(0 if before and before.passed else 1)


def write_json(result: Result, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(result.as_json(), indent=2) + "\n", encoding="utf-8")
    except OSError as error:
        raise CourseError(f"Cannot write {path}: {error.strerror}.") from None


def open_trace(lesson: Lesson, result: Result) -> None:
    import webbrowser

    from grader import viewer

    failed = next((check for check in result.failures() if any(check.frames.values())), None)
    if failed is None:
        reason = "every check passed" if result.passed else "it failed before a frame was sent"
        click.echo(f"\nThere is no failing exchange to show: {reason}.")
        return
    page = workbook.folder(lesson) / "trace.html"
    page.write_text(viewer.page(failed.name, failed.frames), encoding="utf-8")
    click.echo(f"\nThe exchange of '{failed.name}' is in {shown(page)}")
    webbrowser.open(page.as_uri())
