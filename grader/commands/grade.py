"""`nox -s grade`"""

import itertools
import os
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from grader import sandbox
from grader.classroom.grades import write_grades
from grader.classroom.records import Record, grade_student, load
from grader.classroom.report import write_report
from grader.classroom.sheet import Sheet
from grader.classroom.students import Student, students_in
from grader.course import CourseError, Lesson, find_lesson
from grader.grading import grade_afresh
from grader.job import Isolation, Job
from grader.terminal import plain


@click.command()
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option("--lesson", "name", metavar="NN", required=True)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option(
    "--sheet",
    "sheet_path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Canvas gradebook or Moodle worksheet, to fill in a copy of.",
)
@click.option("--column", help="The sheet's column for the grade, where that is not plain.")
@click.option("--jobs", type=click.IntRange(1), default=os.cpu_count(), help="How many at once.")
@click.option("--trust", is_flag=True, help="Use no sandbox: the code runs with your rights.")
def command(
    submissions: Path,
    name: str,
    out: Path,
    sheet_path: Path | None,
    column: str | None,
    jobs: int,
    trust: bool,
) -> None:
    """Grade SUBMISSIONS: a folder for each student, or a Canvas or Moodle download."""
    lesson = find_lesson(name)
    if not trust:
        sandbox.require()
    isolation = Isolation.NONE if trust else Isolation.SANDBOX
    sheet = Sheet(sheet_path, lesson, column) if sheet_path else None
    students = students_in(submissions)
    # If the checks do not load, say so once rather than once for each student.
    trial = grade_afresh(Job(lesson, "", isolation=isolation, hidden_checks=True, fail_fast=True))
    hidden = [check.hidden for task in trial.tasks for check in task.checks]
    click.echo(
        f"Lesson {lesson.number}: {trial.max_score:g} points, "
        f"{hidden.count(False)} public checks and {hidden.count(True)} hidden."
    )
    try:
        claim(out, lesson, submissions)
        saved = grade_all(students, lesson, isolation, out, jobs)
        absent = fill_in(sheet, map(load, saved), out) if sheet else []

        def records() -> Iterator[Record]:
            return itertools.chain(map(load, saved), absent)

        write_grades(out / "grades.csv", lesson, records())
        write_report(out / "report.html", lesson, records())
    except OSError as error:
        raise CourseError(
            f"Cannot write to {out}: {error}. If a spreadsheet has the file open, close it. "
            "Then run again."
        ) from None
    summarize(records(), out)


def claim(out: Path, lesson: Lesson, submissions: Path) -> None:
    """Make the output folder, unless that would overwrite other grades or add a student."""
    if out.resolve().is_relative_to(submissions.resolve()):
        raise CourseError("--out is inside the submissions. Choose a folder beside them.")
    marker = out / "results" / "lesson.txt"
    if marker.exists() and (other := marker.read_text(encoding="utf-8")) != lesson.number:
        raise CourseError(f"{out} holds the grades of lesson {other}. Choose another --out.")
    for folder in ("results", "feedback"):
        (out / folder).mkdir(parents=True, exist_ok=True)
    marker.write_text(lesson.number, encoding="utf-8")


def grade_all(
    students: list[Student], lesson: Lesson, isolation: Isolation, out: Path, jobs: int
) -> list[Path]:
    pool = ThreadPoolExecutor(jobs)  # Each thread only waits for a process.
    done = pool.map(lambda student: grade_student(student, lesson, isolation, out), students)
    try:
        with click.progressbar(done, len(students), label="Grading", show_pos=True) as bar:
            return list(bar)
    except KeyboardInterrupt:
        raise CourseError(
            "Interrupted. The same command goes on from where this stopped."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def fill_in(sheet: Sheet, records: Iterator[Record], out: Path) -> list[Record]:
    """Write the sheet's copy, and return the students on it who handed nothing in."""
    for record in records:
        if not sheet.enter(record):
            click.echo(plain(f"  {record.student}: fits no row, or several. Enter it by hand."))
    sheet.save(copy := out / f"{sheet.path.stem}-filled.csv")
    out_of = sheet.entries[0].maximum or f"{sheet.max_score:g}, as the sheet gives no maximum"
    click.echo(f"Entered {sheet.entered} grades under {sheet.title!r}, out of {out_of}.")
    click.echo(f"The sheet to upload is {copy}")
    reason = "On the sheet, with no submission."
    absent = (entry for entry in sheet.entries if not entry.taken)
    return [Record(student=e.name, id=e.id, status="missing", reason=reason) for e in absent]


def summarize(records: Iterator[Record], out: Path) -> None:
    statuses: Counter[str] = Counter()
    for record in records:
        statuses[record.status] += 1
        if record.status != "graded":
            click.echo(plain(f"  {record.student}: {record.status}. {record.reason}"))
    click.echo(", ".join(f"{count} {status}" for status, count in statuses.most_common()) + ".")
    click.echo(f"In {out}: grades.csv, report.html, and a letter for each student in feedback/")
    if statuses["error"]:
        raise CourseError("Some were not graded through a fault on this machine. Run again.")
