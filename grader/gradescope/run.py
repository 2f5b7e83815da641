"""Grade the one submission in Gradescope's folder layout, and write its results.json."""

import json
import sys
from pathlib import Path
from typing import Any

from grader import feedback
from grader.classroom.choice import Ungraded, homework_in
from grader.classroom.records import job_for
from grader.course import Lesson, lessons
from grader.grading import grade
from grader.job import Isolation
from grader.results import Result


def results_for(submission: Path, lesson: Lesson) -> dict[str, Any]:
    try:
        chosen = homework_in(submission, lesson)
    except Ungraded as ungraded:
        return {"score": 0, "output": f"Not graded. {ungraded.reason} Please submit again."}
    result = grade(job_for(lesson, chosen.source, Isolation.USER))
    return {
        "score": result.score,
        "output": feedback.without_colour(lesson, result.public(), chosen.path),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests_in(result),
    }


def tests_in(result: Result) -> list[dict[str, Any]]:
    return [
        {
            "name": check.name,
            "number": f"{task_number}.{check_number}",
            "score": task.max_score / len(task.checks) if check.passed else 0,
            "max_score": task.max_score / len(task.checks),
            "status": "passed" if check.passed else "failed",
            "output": check.message,
            "output_format": "text",
            "visibility": "after_published" if check.hidden else "visible",
        }
        for task_number, task in enumerate(result.tasks, start=1)
        for check_number, check in enumerate(task.checks, start=1)
    ]


if __name__ == "__main__":
    home = Path(sys.argv[1])
    [lesson] = lessons()  # The zip holds one.
    draft = home / "results" / "draft.json"
    draft.write_text(json.dumps(results_for(home / "submission", lesson)), encoding="utf-8")
    draft.replace(home / "results" / "results.json")
