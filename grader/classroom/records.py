"""One student's outcome, graded once and kept on disk so that a run can resume."""

import hashlib
import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from grader import feedback
from grader.classroom.choice import Ungraded, homework_of
from grader.classroom.students import Student
from grader.course import CourseError, Lesson
from grader.grading import grade_afresh
from grader.job import Isolation, Job
from grader.terminal import plain


class Record(BaseModel):
    format: int = 1
    student: str
    id: str = ""
    status: str  # graded, missing, ambiguous, rejected, or error for a fault of this machine.
    reason: str = ""
    late: bool = False
    file: str = ""
    fingerprint: str = ""
    result: dict[str, Any] | None = None  # As `--json` writes it.


def job_for(lesson: Lesson, source: str, isolation: Isolation) -> Job:
    """The seed comes from the file: a rerun uses the same one, and no file can foresee its own."""
    seed = int(hashlib.sha256(source.encode()).hexdigest()[:8], 16)
    return Job(lesson, source, seed=seed, isolation=isolation, hidden_checks=True)


def file_name(student: str) -> str:
    """Safe on every system, and distinct for names that differ only in case or punctuation."""
    readable = re.sub(r"\W+", "-", student).strip("-")[:50] or "student"
    return f"{readable}-{hashlib.sha256(student.encode()).hexdigest()[:6]}"


def grade_student(student: Student, lesson: Lesson, isolation: Isolation, out: Path) -> Path:
    """Write the student's record and feedback, unless they are up to date. Returns the record."""
    path = out / "results" / f"{file_name(student.name)}.json"
    letter = out / "feedback" / f"{path.stem}.txt"
    record = Record(student=student.name, id=student.id, status="graded")
    try:
        chosen = homework_of(student, lesson)
        record.late, record.file = chosen.late, chosen.path
        record.fingerprint = lesson.fingerprint(chosen.source)
        if letter.exists() and _is_saved(record, path):
            return path
        result = grade_afresh(job_for(lesson, chosen.source, isolation))
        record.result = result.as_json()
        text = feedback.without_colour(lesson, result, chosen.path)
    except Ungraded as ungraded:
        record.status, record.reason = ungraded.status, plain(ungraded.reason)
        text = f"Not graded. {record.reason}"
    except CourseError as error:
        record.status, record.reason = "error", error.message
        text = "Not graded, through no fault of yours. Ask your instructor."
    letter.write_text(f"{plain(student.name)}\n\n{text}\n", encoding="utf-8")
    # Last, so that a record means a finished student. One cut short is not JSON, and is redone.
    path.write_text(record.model_dump_json(indent=1), encoding="utf-8")
    return path


def load(path: Path) -> Record:
    return Record.model_validate_json(path.read_bytes())


def _is_saved(record: Record, path: Path) -> bool:
    try:
        return load(path).model_copy(update={"result": None}) == record
    except (OSError, ValidationError):
        return False
