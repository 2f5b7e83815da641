"""The class report: the spread of scores, each check's pass rate, and the commonest mistakes."""

import statistics
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import jinja2

from grader.classroom.records import Record
from grader.course import Lesson

BANDS = 10
COMMONEST = 8


def write_report(path: Path, lesson: Lesson, records: Iterable[Record]) -> None:
    scores: list[float] = []
    ungraded: list[Record] = []
    passed: Counter[tuple[str, str]] = Counter()
    failed: Counter[tuple[str, str]] = Counter()
    examples: dict[tuple[str, str], str] = {}
    for record in records:
        if record.result is None:
            ungraded.append(record)
            continue
        scores.append(record.result["score"])
        for task in record.result["tasks"]:
            for check in task["checks"]:
                key = task["id"], check["name"]
                passed[key] += check["passed"]
                if check["ran"] and not check["passed"]:  # A skipped check is no second mistake.
                    failed[key] += 1
                    examples.setdefault(key, check["message"])
    max_score = sum(task.points for task in lesson.tasks)
    bands = Counter(int(round(score / max_score * BANDS, 6)) for score in scores)
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True, trim_blocks=True).render(
        lesson=lesson,
        graded=len(scores),
        max_score=max_score,
        mean=statistics.fmean(scores or [0]),
        median=statistics.median(scores or [0]),
        bands=[(band * 100 // BANDS, bands[band]) for band in range(BANDS + 1)],
        tallest=max(bands.values(), default=1),
        passed=passed,
        failed=failed,
        commonest=[(key, count, examples[key]) for key, count in failed.most_common(COMMONEST)],
        ungraded=ungraded,
    )
    path.write_text(page, encoding="utf-8")
