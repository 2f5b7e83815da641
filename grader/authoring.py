"""The authoring check: what a lesson must have before students meet it."""

import re
from collections.abc import Iterator
from pathlib import Path

from grader import stubs
from grader.course import Lesson, read_text
from grader.grading import grade_afresh
from grader.job import Job
from grader.mistakes import mistakes, with_mistake

AT_LEAST = 3  # Tasks in a lesson; hints and known mistakes for a task.
FENCE = re.compile(r"^( *)```+ *(?:python|py)\b.*\n((?:.*\n)*?)\1```", re.M)
INCLUDE = re.compile(r'\s*--8<-- "(?P<path>[^":]+)(?::(?P<section>[^"]+))?"\s*')


def lesson_faults(lesson: Lesson) -> Iterator[str]:
    for name in ("index.md", "lab.py", "solutions.md", "homework.py"):
        if not (lesson.folder / name).exists():
            yield f"{name} is missing."
            return
    if read_text(lesson.homework) != stubs.stub(lesson):
        yield f"The stub is stale. Run: nox -s authoring -- --write-stubs {lesson.number}"
    if len(lesson.tasks) < AT_LEAST:
        yield f"It needs {AT_LEAST} tasks or more."
    if not any(lesson.solutions.glob("other_answers/*.py")):
        yield "It needs a differently written right answer in other_answers/."
    for task in lesson.tasks:
        if len([hint for hint in task.hints if hint.strip()]) != AT_LEAST:
            yield f"{task.id} needs {AT_LEAST} hints."
        if len({m.diagnosis for m in mistakes(lesson) if m.task == task.id}) < AT_LEAST:
            yield f"{task.id} needs {AT_LEAST} known mistakes, each with its own diagnosis."
    for mistake in mistakes(lesson):
        lesson.task(mistake.task)
        with_mistake(lesson, mistake)
    yield from _dead_links(lesson)


def _dead_links(lesson: Lesson) -> Iterator[str]:
    page = read_text(lesson.folder / "index.md")
    headings = {title.replace("`", "") for title in re.findall(r"^#+ (.*)$", page, re.M)}
    # Grading is the one way to list the checks. An empty file fails at once.
    for task in grade_afresh(Job(lesson, "", hidden_checks=True, fail_fast=True)).tasks:
        for check in task.checks:
            if check.read not in headings:
                yield f'"{check.name}" sends students to "{check.read}", which is not a heading.'


def untested_blocks(page: Path, root: Path) -> Iterator[str]:
    """Python on a page must be included from a file that tests run."""
    text = read_text(page)
    for block in FENCE.finditer(text):
        where = f"{page.relative_to(root).as_posix()}:{text.count(chr(10), 0, block.start()) + 1}"
        for line in filter(str.strip, block[2].splitlines()):
            included = INCLUDE.fullmatch(line)
            if included is None:
                yield f"{where}: no test runs this block. Include it from a file with --8<--."
                break
            if not _is_tested(root / included["path"], root):
                yield f"{where}: no test runs {included['path']}."


def _is_tested(path: Path, root: Path) -> bool:
    relative = path.relative_to(root)
    if not path.exists() or relative.match("lessons/*/homework.py"):  # Students change that one.
        return False
    if relative.parts[0] in ("pkb", "grader", "solutions", "tests") or path.name == "lab.py":
        return True
    module = ".".join(relative.with_suffix("").parts)
    users = [*root.glob("tests/**/*.py"), *root.glob("lessons/*/lab.py")]
    return any(name in read_text(user) for user in users for name in (module, relative.as_posix()))
