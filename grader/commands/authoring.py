"""`nox -s authoring`"""

import click

from grader import stubs
from grader.authoring import lesson_faults, untested_blocks
from grader.course import ROOT, CourseError, find_lesson, numbers, shown


@click.command()
@click.argument("names", nargs=-1, metavar="[NN]...")
@click.option("--write-stubs", is_flag=True, help="First replace each homework.py with a new stub.")
def command(names: tuple[str, ...], write_stubs: bool) -> None:
    """Check that the lessons are whole: stubs, hints, known mistakes, links and code blocks."""
    chosen = [find_lesson(name) for name in names or numbers()]
    faults = []
    for lesson in chosen:
        if write_stubs:
            lesson.homework.write_text(stubs.stub(lesson), encoding="utf-8", newline="\n")
        faults += [f"{shown(lesson.folder)}: {fault}" for fault in lesson_faults(lesson)]
    for folder in [lesson.folder for lesson in chosen] if names else [ROOT / "lessons"]:
        faults += [f for page in sorted(folder.rglob("*.md")) for f in untested_blocks(page, ROOT)]
    if faults:
        raise CourseError("\n".join([f"{len(faults)} to mend.", *faults]))
    click.echo(f"Whole: lesson {', '.join(lesson.number for lesson in chosen)}.")
