"""`nox -s handout`"""

import shutil
from pathlib import Path

import click

from grader.course import ROOT, CourseError, find_lesson
from grader.handout import released, write_handout


@click.command()
@click.argument("target", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--lessons",
    "names",
    metavar="NN,NN",
    help="Only these, whatever instructor/settings.toml says.",
)
def command(target: Path, names: str | None) -> None:
    """Write the students' copy of the course, with no answers, into a new folder."""
    chosen = [*map(find_lesson, names.replace(",", " ").split())] if names else released()
    lessons = sorted({n.number: n for n in chosen}.values(), key=lambda lesson: lesson.number)
    target = target.resolve()
    if target.exists() and any(item.name != ".DS_Store" for item in target.iterdir()):
        raise CourseError(
            f"{target} is not empty, and may hold somebody's work. Name a new folder."
        )
    if any(target.is_relative_to(ROOT / folder) for folder in ("grader", "lessons", "tests")):
        raise CourseError("That is inside a folder that the handout copies. Name one outside it.")
    # Built aside, so that a failure leaves no half-made copy to be handed out. Not in a temporary
    # folder: on Windows, what is made there stays private to its maker.
    draft = target / ".draft"
    try:
        draft.mkdir(parents=True)
        write_handout(draft, lessons)
        for item in list(draft.iterdir()):
            item.rename(target / item.name)
    except OSError as error:
        raise CourseError(f"Cannot write {target}: {error}") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    click.echo(f"Wrote lessons {', '.join(lesson.number for lesson in lessons)} to {target}")
