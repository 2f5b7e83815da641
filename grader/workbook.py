"""What the course keeps for a student, in .course/: hints seen, marks, and copies of their work."""

import itertools
import json
from pathlib import Path
from typing import Any

from grader import stubs
from grader.course import Lesson, Task

FOLDER = ".course"


def folder(lesson: Lesson) -> Path:
    path = lesson.root / FOLDER / lesson.name
    path.mkdir(parents=True, exist_ok=True)
    return path


def next_hint(lesson: Lesson, task: Task) -> int:
    """How many of the task's hints to show: one more than last time, while they last."""
    seen = _load(lesson, "hints")
    seen[task.id] = min(seen.get(task.id, 0) + 1, len(task.hints))
    _save(lesson, "hints", seen)
    return int(seen[task.id])


def remember_marks(lesson: Lesson, source: str, marks: dict[str, float]) -> None:
    _save(lesson, "marks", {"of": lesson.fingerprint(source), "tasks": marks})


def remembered_marks(lesson: Lesson, source: str) -> dict[str, float] | None:
    """The marks for each task, if neither the homework nor its grading has changed since."""
    saved = _load(lesson, "marks")
    return saved["tasks"] if saved.get("of") == lesson.fingerprint(source) else None


def reset(lesson: Lesson) -> Path | None:
    """Put the stub back. Returns the copy of the student's work, if there was any."""
    stub, copy = stubs.stub(lesson).encode(), None
    if lesson.homework.exists() and (work := lesson.homework.read_bytes()) != stub:
        copies = (folder(lesson) / f"homework-{n}.py" for n in itertools.count(1))
        copy = next(path for path in copies if not path.exists())
        copy.write_bytes(work)
    lesson.homework.write_bytes(stub)
    return copy


def _load(lesson: Lesson, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads((folder(lesson) / f"{name}.json").read_bytes()))
    except (OSError, ValueError):
        return {}  # Nothing here is precious: marks are worked out again, and hints start over.


def _save(lesson: Lesson, name: str, value: dict[str, Any]) -> None:
    (folder(lesson) / f"{name}.json").write_text(json.dumps(value), encoding="utf-8")
