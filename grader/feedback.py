"""A result in words: what was expected, what happened, why it matters, where to go."""

import re
import textwrap

from click import style, unstyle

from grader import workbook
from grader.course import Lesson, settings
from grader.results import CheckResult, Result, TaskResult
from grader.terminal import plain

INDENT = " " * 6
MAX_PRINTED_LINES = 12


def render(lesson: Lesson, result: Result, file: str, width: int = 80) -> str:
    """The feedback on `file`, with colours that `click.echo` drops where they do not belong."""
    lines = [style(f"Lesson {lesson.number} · {lesson.manifest.title}", bold=True), ""]
    explained: set[tuple[str, int | None]] = set()
    for task in result.tasks:
        number = lesson.tasks.index(lesson.task(task.id)) + 1
        lines.append(_spread(f"Task {number} · {task.id}", marks(task), width))
        if is_not_started(task):
            lines += _wrap(f"Not started: {lesson.task(task.id).title}", "  ", width)
        else:
            for check in task.checks:
                lines += _check(lesson, task, check, file, width, explained)
            if waiting := sum(not c.passed_in and not c.failed_in for c in task.checks):
                checks = "1 more check waits" if waiting == 1 else f"{waiting} more checks wait"
                lines.append(style(f"  · {checks} for that to pass.", dim=True))
        lines.append("")
    lines.append(_spread(f"Score: {marks(result)}", f"--seed {result.seed}", width))
    for sentence in _closing(lesson, result, file):
        lines += _wrap(sentence, "", width)
    return "\n".join(lines)


def without_colour(lesson: Lesson, result: Result, file: str) -> str:
    return unstyle(render(lesson, result, file))


def hints(lesson: Lesson, result: Result, width: int) -> str:
    """The hints seen so far for the first task that fails, and one more."""
    stuck = next((lesson.task(task.id) for task in result.tasks if not task.passed), None)
    if stuck is None:
        return "No hint is needed: every check passes."
    lines = []
    for number, hint in enumerate(stuck.hints[: workbook.next_hint(lesson, stuck)], start=1):
        lines.append(style(f"Hint {number} of {len(stuck.hints)} for {stuck.id}", bold=True))
        lines += _wrap(hint, "  ", width)
    return "\n".join(lines)


def marks(graded: Result | TaskResult) -> str:
    return f"{graded.score:g}/{graded.max_score:g}"


def is_not_started(task: TaskResult) -> bool:
    """True if the stub is all that is wrong. A fault elsewhere in the file must still show."""
    basic = task.checks[0]
    stub_fault = basic.happened.startswith("NotImplementedError")
    own_fault = basic.line is not None or re.match(r"\w+Error\b|Your code ", basic.happened)
    return task.untouched and not basic.passed and (stub_fault or not own_fault)


def _check(
    lesson: Lesson,
    task: TaskResult,
    check: CheckResult,
    file: str,
    width: int,
    explained: set[tuple[str, int | None]],
) -> list[str]:
    name = f"{check.name} (hidden)" if check.hidden else check.name
    if check.passed:
        return [*_marked(style("✓", fg="green"), name, width), *_printed(check, explained)]
    if not check.failed_in:
        return []
    eras = f"({check.failed_in[0]})" if check.passed_in else ""
    lines = _marked(style("✗", fg="red", bold=True), f"{name} {eras}", width)
    if (check.happened, check.line) in explained:
        return [*lines, f"{INDENT}The same cause as above."]
    explained.add((check.happened, check.line))
    lines += _wrap(check.happened, INDENT, width)
    if check.passed_in:
        lines += _wrap(
            f"It works in one era only, {check.passed_in[0]}. Hosts speak both.", INDENT, width
        )
    lines += _wrap(check.why, INDENT, width)
    line = check.line or task.line
    where = f'{file}:{line} · read "{check.read}"' if line else f'{file} · read "{check.read}"'
    lines += [style(row, dim=True) for row in _wrap(where, INDENT, width)]
    return lines + _printed(check, explained)


def _printed(check: CheckResult, explained: set[tuple[str, int | None]]) -> list[str]:
    """All of it for a check that failed; otherwise the lines that have not been shown yet."""
    rows = plain(check.printed).splitlines()
    if check.passed:
        rows = [row for row in dict.fromkeys(rows) if (row, None) not in explained]
    explained.update((row, None) for row in rows)
    if not rows:
        return []
    if len(rows) > MAX_PRINTED_LINES:
        rows[MAX_PRINTED_LINES:] = ["..."]
    return [style(f"{INDENT}Your code printed:", dim=True), *(f"{INDENT}│ {row}" for row in rows)]


def _closing(lesson: Lesson, result: Result, file: str) -> list[str]:
    sentences = []
    if any(check.hidden for task in result.tasks for check in task.checks):
        sentences.append(f"On the public checks alone: {result.public().score:g}.")
    elif lesson.number in settings(lesson.root).hidden_checks:
        sentences.append("This covers the public checks. Your instructor also runs hidden ones.")
    stuck = next((task for task in result.tasks if not task.passed), None)
    if stuck is None:
        whole = len(result.tasks) == len(lesson.tasks)
        step = "nox -s progress" if whole else f"nox -s {lesson.name}"
        return [*sentences, f"Full marks{'' if whole else ' on this task'}. Next: {step}"]
    if is_not_started(stuck):
        sentences.append(f"Read lessons/{lesson.name}/index.md, then begin at {file}:{stuck.line}")
    return [*sentences, f"For a hint on {stuck.id}: nox -s {lesson.name} -- --hint"]


def _marked(mark: str, text: str, width: int) -> list[str]:
    first, *rest = _wrap(text, "    ", width)
    return [f"  {mark} {first.lstrip()}", *rest]


def _wrap(text: str, indent: str, width: int) -> list[str]:
    wrapper = textwrap.TextWrapper(
        width, indent, indent, break_on_hyphens=False, break_long_words=False
    )
    return [row for paragraph in plain(text).splitlines() for row in wrapper.wrap(paragraph)]


def _spread(left: str, right: str, width: int) -> str:
    return style(left, bold=True) + right.rjust(max(width - len(left), len(right) + 1))
