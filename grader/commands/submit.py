"""`nox -s submit`"""

import zipfile
from pathlib import Path

import click

from grader import feedback, stubs
from grader.classroom.choice import Ungraded, homework_in
from grader.course import CourseError, Lesson, find_lesson, lessons, read_text, settings, shown
from grader.grading import grade_afresh
from grader.job import Job


@click.command()
@click.argument("names", nargs=-1, metavar="[NN]...")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default="submission.zip")
def command(names: tuple[str, ...], out: Path) -> None:
    """Pack the lessons named, or all that you have started, and grade what was packed."""
    if out.suffix.lower() != ".zip":
        raise click.BadParameter("its name must end in .zip", param_hint="--out")
    chosen = [*{lesson.number: lesson for lesson in map(find_lesson, names)}.values()]
    chosen = chosen or [n for n in lessons() if read_text(n.homework) != stubs.stub(n)]
    if not chosen:
        raise CourseError(
            "Every homework.py is still the stub. See where to begin: nox -s progress"
        )
    sources = {shown(lesson.homework): read_text(lesson.homework) for lesson in chosen}
    try:
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, source in sources.items():
                archive.writestr(name, source)
    except OSError as error:
        raise CourseError(f"Cannot write {out}: {error.strerror}.") from None
    click.echo(f"\n{out} holds:")
    for lesson in chosen:
        click.echo(f"  {shown(lesson.homework)}  {verdict(out, lesson)}")
    if {lesson.number for lesson in chosen} & {*settings().hidden_checks}:
        click.echo("That covers the public checks. Your instructor also runs hidden ones.")
    click.echo(f"Hand in {out.absolute()}")


def verdict(archive: Path, lesson: Lesson) -> str:
    """Read the archive back just as the instructor's grader will."""
    try:
        source = homework_in(archive, lesson).source
    except Ungraded as ungraded:
        raise CourseError(f"Do not hand this in. {ungraded.reason}") from None
    return f"scores {feedback.marks(grade_afresh(Job(lesson, source, hidden_checks=True)))}"
