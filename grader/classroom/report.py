"""The class report: the spread of scores, each check's pass rate, and the commonest mistakes."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from grader.classroom import pages
from grader.classroom.records import Record
from grader.course import Lesson

BANDS = 10
COMMONEST = 8


def write_report(path: Path, lesson: Lesson, records: Iterable[Record]) -> None:
    scores: list[float] = []
    ungraded: list[Record] = []
    passed: Counter[tuple[str, str]] = Counter()
    failed: Counter[tuple[str, str]] = Counter()
    mistakes: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for record in records:
        if record.result is None:
            ungraded.append(record)
            continue
        scores.append(record.result["score"])
        causes = set()
        for task in record.result["tasks"]:
            for check in task["checks"]:
                key = task["id"], check["name"]
                passed[key] += check["passed"]
                if check["passed"] or not check["ran"]:
                    continue
                failed[key] += 1
                # A syntax error fails every task and is one mistake. A task not begun is none.
                cause = check["message"].partition("\n")[0]
                if cause not in causes and not cause.startswith("NotImplementedError"):
                    causes.add(cause)
                    mistakes[key][check["message"]] += 1
    commonest = sorted(mistakes.items(), key=lambda item: -item[1].total())[:COMMONEST]
    max_score = sum(task.points for task in lesson.tasks)
    bands = Counter(int(round(score / max_score * BANDS, 6)) for score in scores)
    page = pages.render(
        "report.html",
        lesson=lesson,
        graded=len(scores),
        max_score=max_score,
        mean=statistics.fmean(scores or [0]),
        median=statistics.median(scores or [0]),
        bands=[(band * 100 // BANDS, bands[band]) for band in range(BANDS + 1)],
        tallest=max(bands.values(), default=1),
        passed=passed,
        failed=failed,
        commonest=[(key, seen.total(), seen.most_common(1)[0][0]) for key, seen in commonest],
        ungraded=ungraded,
    )
    path.write_text(page, encoding="utf-8")
