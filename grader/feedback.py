"""A result in words: what was expected, what happened, why it matters, where to go."""

import re
import textwrap
from itertools import groupby

from click import style, unstyle

from grader import workbook
from grader.advice import advice_for
from grader.course import Lesson, settings
from grader.results import CheckResult, Result, TaskResult
from grader.terminal import plain

INDENT = " " * 6
MAX_PRINTED_LINES = 12
TICK = style("✓", fg="green")
CROSS = style("✗", fg="red", bold=True)


def render(lesson: Lesson, result: Result, file: str, width: int = 80) -> str:
    """The feedback on `file`, with colours that `click.echo` drops where they do not belong."""
    lines = [style(f"Lesson {lesson.number} · {lesson.manifest.title}", bold=True), ""]
    if fault := _fault_of_the_whole_file(result):
        lines += _marked(CROSS, "No task can be checked until this is mended", width)
        for text in (fault.happened, advice_for(fault.happened) or "", _place(file, fault.line)):
            lines += wrap(text, INDENT, width)
        lines += [*_printed(fault.printed, width), ""]
    else:
        explained: set[tuple[str, int | None]] = set()
        for task in result.tasks:
            lines += [*_task(lesson, task, file, width, explained), ""]
    lines.append(_spread(f"Score: {marks(result)}", f"--seed {result.seed}", width))
    for sentence in [] if fault else _closing(lesson, result, file):
        lines += wrap(sentence, "", width)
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
        lines += wrap(hint, "  ", width)
    return "\n".join(lines)


def marks(graded: Result | TaskResult) -> str:
    return f"{graded.score:g}/{graded.max_score:g}"


def _is_a_fault(check: CheckResult) -> bool:
    """Whether the code broke, as against giving a wrong answer or being still the stub."""
    broke = check.line is not None or re.match(r"\w+Error\b|Your code ", check.happened)
    return bool(broke) and not check.happened.startswith("NotImplementedError")


def _is_not_started(task: TaskResult) -> bool:
    return task.untouched and not task.checks[0].passed and not _is_a_fault(task.checks[0])


def _fault_of_the_whole_file(result: Result) -> CheckResult | None:
    """A bad import, say, or a crash in `build`: it is no one task's."""
    first, *others = (task.checks[0] for task in result.tasks)
    alike = all((c.happened, c.line) == (first.happened, first.line) for c in others)
    return first if others and alike and _is_a_fault(first) else None


def _task(
    lesson: Lesson, task: TaskResult, file: str, width: int, explained: set[tuple[str, int | None]]
) -> list[str]:
    number = lesson.tasks.index(lesson.task(task.id)) + 1
    lines = [_spread(f"Task {number} · {task.id}", marks(task), width)]
    if _is_not_started(task):
        return lines + wrap(f"Not started: {lesson.task(task.id).title}", "  ", width)
    # Output is shown under every failure. With none to show, one sample of it is enough.
    failed = [check for check in task.checks if check.failed_in]
    talkative = [c for c in failed if c.printed] or [c for c in task.checks if c.printed][:1]
    for check in task.checks:
        name = f"{check.name} (hidden)" if check.hidden else check.name
        if check.passed:
            lines += _marked(TICK, name, width)
        elif check.failed_in:
            era = f" ({check.failed_in[0]})" if check.passed_in else ""
            lines += _marked(CROSS, name + era, width)
            if (check.happened, check.line) in explained:
                lines.append(f"{INDENT}The same cause as above.")
                continue
            explained.add((check.happened, check.line))
            lines += _explanation(check, _place(file, check.line or task.line), width)
        if check in talkative:
            lines += _printed(check.printed, width)
    if waiting := sum(not check.passed_in and not check.failed_in for check in task.checks):
        checks = "1 more check waits" if waiting == 1 else f"{waiting} more checks wait"
        lines.append(style(f"  · {checks} for that to pass.", dim=True))
    return lines


def _explanation(check: CheckResult, place: str, width: int) -> list[str]:
    one_era = [f"This passes in {era} only. Hosts speak both eras." for era in check.passed_in]
    lines = wrap("\n".join([check.happened, *one_era, check.why]), INDENT, width)
    where = wrap(f'{place} · read "{check.read}"', INDENT, width)
    return lines + [style(row, dim=True) for row in where]


def _place(file: str, line: int | None) -> str:
    return f"{file}:{line}" if line else file


def _printed(output: str, width: int) -> list[str]:
    # A tool may run in several rounds and both eras, and print the same line each time.
    rows = wrap("\n".join(line for line, _ in groupby(output.splitlines())), f"{INDENT}│ ", width)
    if len(rows) > MAX_PRINTED_LINES:
        rows[MAX_PRINTED_LINES:] = [f"{INDENT}│ ..."]
    return [style(f"{INDENT}Your code printed:", dim=True), *rows] if rows else []


def _closing(lesson: Lesson, result: Result, file: str) -> list[str]:
    sentences = []
    if any(check.hidden for task in result.tasks for check in task.checks):
        sentences.append(f"On the public checks alone: {result.public().score:g}.")
    elif lesson.number in settings(lesson.root).hidden_checks:
        sentences.append("This covers the public checks. Your instructor also runs hidden ones.")
    stuck = next((task for task in result.tasks if not task.passed), None)
    whole = len(result.tasks) == len(lesson.tasks)
    if stuck is None:
        step = "nox -s progress" if whole else f"nox -s {lesson.name}"
        return [*sentences, f"Full marks{'' if whole else ' on this task'}. Next: {step}"]
    if _is_not_started(stuck):
        place = _place(file, stuck.line)
        sentences.append(f"Read lessons/{lesson.name}/index.md, then begin at {place}")
    only = "" if whole else f" --task {stuck.id}"
    return [*sentences, f"For a hint on {stuck.id}: nox -s {lesson.name} -- --hint{only}"]


def _marked(mark: str, text: str, width: int) -> list[str]:
    first, *rest = wrap(text, "    ", width)
    return [f"  {mark} {first.lstrip()}", *rest]


def wrap(text: str, indent: str, width: int) -> list[str]:
    wrapper = textwrap.TextWrapper(
        width, indent, indent, break_on_hyphens=False, break_long_words=False
    )
    return [row for paragraph in plain(text).splitlines() for row in wrapper.wrap(paragraph)]


def _spread(left: str, right: str, width: int) -> str:
    return style(left, bold=True) + right.rjust(max(width - len(left), len(right) + 1))
