"""Whose files are whose, in a folder for each student or in a Canvas or Moodle download."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.classroom.files import ARCHIVE, File, in_archive, in_download
from grader.course import CourseError

LMS_NAMES = [
    re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)"),  # Moodle
    re.compile(r"(?P<late>LATE_)?(?P<name>anon_(?P<id>[A-Za-z0-9]+))_(?P<upload>\d+)_(?P<file>.+)"),
    re.compile(r"(?P<name>.+?)(?P<late>_LATE|_late)?_(?P<id>\d+)_(?P<upload>\d+)_(?P<file>.+)"),
]


@dataclass
class Upload:
    late: bool = False
    files: list[File] = field(default_factory=list)


@dataclass
class Student:
    name: str
    id: str = ""  # Canvas's user id, or Moodle's participant id.
    # Canvas numbers its uploads in the order in which they came. Elsewhere there is one, 0.
    uploads: defaultdict[int, Upload] = field(default_factory=lambda: defaultdict(Upload))


def students_in(path: Path) -> list[Student]:
    students: dict[tuple[str, str], Student] = {}
    for file in _unwrapped(in_download(path)):
        if len(file.parts) == 1 and file.path.lower().endswith(".csv"):
            continue  # The instructor's own sheet.
        found = _read_name(file)
        student = Student(found["name"], found.get("id") or "")
        # Not by the id alone: in "ada_2027_01_15.py" it is a year, and the whole class shares it.
        student = students.setdefault((student.name, student.id), student)
        upload = student.uploads[int(found.get("upload") or 0)]
        upload.late |= bool(found.get("late"))
        upload.files.append(replace(file, parts=(found["file"] or file.parts[0], *file.parts[1:])))
    if not students:
        raise CourseError(f"There are no submissions in {path}.")
    namesakes = Counter(student.name for student in students.values())
    for student in students.values():
        if namesakes[student.name] > 1 and student.id:
            student.name += f" ({student.id})"
    return sorted(students.values(), key=lambda student: student.name.casefold())


def _read_name(file: File) -> dict[str, str]:
    top = file.parts[0]
    if found := _lms_name(top):
        return found.groupdict()
    is_loose = len(file.parts) == 1 and file.open is not None
    name = (ARCHIVE.sub("", top) if file.is_archive else Path(top).stem) if is_loose else top
    return {"name": name, "file": top}


def _lms_name(name: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(name) for pattern in LMS_NAMES)), None)


def _unwrapped(files: list[File]) -> list[File]:
    """Look inside a folder or a zip that is all there is, unless it is one student's."""
    files = [f for f in files if len(f.parts) > 1 or not f.path.lower().endswith(".csv")]
    if len({file.parts[0] for file in files}) != 1 or _lms_name(files[0].parts[0]):
        return files
    try:
        is_packed = len(files[0].parts) == 1 and files[0].is_archive
        below = in_archive(files[0], names="utf-8") if is_packed else files
    except CourseError:
        return files
    inside = _unwrapped([replace(f, parts=f.parts[1:]) for f in below if len(f.parts) > 1])
    names = {file.parts[0] for file in inside}
    is_homework = any(re.match(r"(?i)homework\b|lessons?\d*$", name) for name in names)
    return inside if any(map(_lms_name, names)) or (len(names) > 1 and not is_homework) else files
