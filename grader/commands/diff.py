"""`nox -s diff`"""

import difflib
from pathlib import Path

import click

from grader import stubs
from grader.classroom.choice import Ungraded, homework_in
from grader.classroom.comparison import side_by_side
from grader.course import CourseError, Lesson, find_lesson, read_text, shown
from grader.terminal import plain

COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@click.argument("name", metavar="NN")
@click.argument("path", type=click.Path(exists=True, path_type=Path), required=False)
@click.option(
    "--html",
    "page",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the two side by side to this page instead.",
)
def command(name: str, path: Path | None, page: Path | None) -> None:
    """Compare the stub, or the submission at PATH, with the reference solution.

    PATH is a homework file, or one student's folder or archive.
    """
    lesson = find_lesson(name)
    reference = read_text(lesson.reference()).splitlines()
    theirs = (submitted(path, lesson) if path else stubs.stub(lesson)).splitlines()
    names = plain(shown(path)) if path else "the stub", shown(lesson.reference())
    if page:
        try:
            page.write_text(side_by_side(theirs, reference, names), encoding="utf-8")
        except OSError as error:
            raise CourseError(f"Cannot write {page}: {error.strerror}.") from None
        click.echo(f"Wrote {page}")
        return
    if theirs == reference:
        click.echo("It is the same as the reference.")
    # One line of context is enough for the stub: it is the marker that names the task.
    for line in difflib.unified_diff(theirs, reference, *names, n=3 if path else 1, lineterm=""):
        click.secho(plain(line), fg=COLOURS.get(line[0]))


def submitted(path: Path, lesson: Lesson) -> str:
    try:
        return homework_in(path, lesson).source
    except Ungraded as ungraded:
        raise CourseError(plain(ungraded.reason)) from None
