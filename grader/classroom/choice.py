"""Which of a student's files is their homework. Where that is in doubt, nothing is guessed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from grader import stubs
from grader.classroom.files import File, in_archive, in_download, on_disk
from grader.classroom.students import Student
from grader.course import MAX_FILE_BYTES, CourseError, Lesson, decode, lessons, number_in

MAX_ARCHIVES = 10
MAX_CANDIDATES = 50


class Ungraded(Exception):
    def __init__(self, status: str, reason: str) -> None:
        self.status = status  # missing, ambiguous or rejected
        self.reason = reason


@dataclass(frozen=True)
class Chosen:
    source: str
    path: str
    late: bool = False


def homework_of(student: Student, lesson: Lesson) -> Chosen:
    """The newest upload that holds a homework file counts: a resubmission replaces the last."""
    try:
        uploads = [student.uploads[number] for number in sorted(student.uploads, reverse=True)]
        opened = [(upload, list(_opened(upload.files))) for upload in uploads]
        for upload, files in opened:
            if named := [file for file in _python(files, lesson) if _is_named_homework(file)]:
                return _only(named, lesson, upload.late)
        everything = [file for _, files in opened for file in files]
        if others := _python(everything, lesson):
            return _only(others, lesson, any(upload.late for upload in uploads))
    except CourseError as error:
        raise Ungraded("rejected", error.message) from None
    names = [file.path for file in everything if file.open] or ["no ordinary file"]
    found = ", ".join(names[:5]) + (", ..." if names[5:] else "")
    raise Ungraded("missing", f"There is no homework.py for lesson {lesson.number} in: {found}.")


def homework_in(path: Path, lesson: Lesson) -> Chosen:
    """The homework in one student's file, archive or folder."""
    student = Student(path.name)
    loose = on_disk(path, (path.name,))
    student.uploads[0].files = in_download(path) if path.is_dir() else [loose]
    return homework_of(student, lesson)


def _opened(files: list[File]) -> Iterator[File]:
    waiting, archives = list(files), 0
    while waiting:
        if not (file := waiting.pop()).is_archive:
            yield file
        elif (archives := archives + 1) > MAX_ARCHIVES:
            raise CourseError(f"It holds more than {MAX_ARCHIVES} archives.")
        else:
            waiting += in_archive(file)


def _python(files: list[File], lesson: Lesson) -> list[File]:
    def is_elsewhere(file: File) -> bool:
        folders = [part for part in file.parts[:-1] if re.fullmatch(r"(?i)lesson\d+", part)]
        return bool(folders) and number_in(folders[-1]) != lesson.number

    return [
        file
        for file in files
        if file.open
        and re.search(r"(?i)\.py(\.txt)?$", file.path)
        and file.parts[-1] not in ("conftest.py", "lab.py")
        and not is_elsewhere(file)
    ]


def _is_named_homework(file: File) -> bool:
    return "homework" in file.parts[-1].lower()


def _only(files: list[File], lesson: Lesson, late: bool) -> Chosen:
    # In a copy of the whole course, the student's file is the one that they were told to edit.
    files = [file for file in files if file.parts[-3:-1] == ("lessons", lesson.name)] or files
    if len(files) > MAX_CANDIDATES:
        raise Ungraded("ambiguous", f"There are {len(files)} files that could be the homework.")
    texts = {decode(file.read(MAX_FILE_BYTES), file.path): file.path for file in files}
    if len(texts) > 1:
        texts.pop(stubs.stub(lesson), None)
    if len(texts) > 1:
        paths = ", ".join(sorted(texts.values()))
        raise Ungraded("ambiguous", f"These differ: {paths}. Keep one, and grade again.")
    [(source, path)] = texts.items()
    if other := _meant_for_another(source, lesson):
        raise Ungraded("missing", f"{path} is the homework of lesson {other.number}.")
    return Chosen(source, path, late)


def _meant_for_another(source: str, lesson: Lesson) -> Lesson | None:
    marked = stubs.marked_tasks(source)
    if not marked or marked >= {task.id for task in lesson.tasks}:
        return None
    return next((n for n in lessons(lesson.root) if marked == {t.id for t in n.tasks}), None)
