"""`nox -s progress`"""

import os
from concurrent.futures import ThreadPoolExecutor

import click

from grader import stubs, workbook
from grader.course import CourseError, Lesson, lessons, read_text, settings
from grader.job import Job

BAR = 10


@click.command()
def command() -> None:
    """Show the marks in every lesson, and what to do next."""
    course = lessons()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        all_marks = list(pool.map(marks_in, course))
    click.echo()
    steps = []
    for lesson, marks in zip(course, all_marks, strict=True):
        click.echo(row(lesson, marks))
        if todo := [task for task in lesson.tasks if marks.get(task.id, 0) < task.points]:
            steps.append(f"Next: {todo[0].id} in lessons/{lesson.name}/. Run: nox -s {lesson.name}")
    if settings().hidden_checks:
        click.echo("\nThese marks cover the public checks. Your instructor also runs hidden ones.")
    click.echo()
    click.echo(steps[0] if steps else "You have finished. To hand your work in: nox -s submit")


def marks_in(lesson: Lesson) -> dict[str, float]:
    """The marks for each task; none at all if the lesson has not been started."""
    try:
        source = read_text(lesson.homework)
    except CourseError as error:
        error.show()
        return {}
    if source == stubs.stub(lesson):
        return {}
    if (marks := workbook.remembered_marks(lesson, source)) is None:
        from grader.grading import grade_afresh  # It brings the SDK, which takes a second.

        result = grade_afresh(Job(lesson, source, hidden_checks=True))
        marks = {task.id: task.score for task in result.tasks}
        workbook.remember_marks(lesson, source, marks)
    return marks


def row(lesson: Lesson, marks: dict[str, float]) -> str:
    score, most = round(sum(marks.values()), 2), sum(task.points for task in lesson.tasks)
    filled = int(BAR * score / most)
    bar = click.style("█" * filled, fg="green") + click.style("·" * (BAR - filled), dim=True)
    state = f"{score:g}/{most:g}" if marks else "not started"
    return f"{lesson.number}  {lesson.manifest.title:<50.50}  {bar}  {state}"
