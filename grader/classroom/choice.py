"""Which of a student's files is their homework. Where that is in doubt, nothing is guessed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from grader import stubs
from grader.classroom.files import File, in_archive, in_download, on_disk
from grader.classroom.students import Student, Upload
from grader.course import MAX_FILE_BYTES, CourseError, Lesson, decode, lessons, number_in

MAX_ARCHIVES = 10
MAX_CANDIDATES = 50
DEFINITION = re.compile(rb"^(?:async def|def|class) (\w+)", re.M)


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
    try:
        late = {file: upload.late for upload in _latest(student) for file in _opened(upload.files)}
        if candidates := _candidates(_python([*late], lesson), lesson):
            source, file = _only(candidates, lesson)
            return Chosen(source, file.path, late[file])
    except CourseError as error:
        raise Ungraded("rejected", error.message) from None
    names = sorted(file.path for file in late if file.open) or ["no ordinary file"]
    found = ", ".join(names[:5]) + (", ..." if names[5:] else "")
    raise Ungraded("missing", f"There is no homework.py for lesson {lesson.number} in: {found}.")


def homework_in(path: Path, lesson: Lesson) -> Chosen:
    """The homework in one student's file, archive or folder."""
    student = Student(path.name)
    loose = on_disk(path, (path.name,))
    student.uploads[0].files = in_download(path) if path.is_dir() else [loose]
    return homework_of(student, lesson)


def _latest(student: Student) -> list[Upload]:
    """An upload replaces one of the same name. Two names may be two files of one submission."""
    latest = {}
    for _, upload in sorted(student.uploads.items()):
        name = upload.files[0].parts[0].lower() if upload.files else ""
        name = re.sub(r"(-\d+| ?\(\d+\))+(?=\.)", "", name)  # Canvas and browsers number copies.
        latest["homework.py" if name == "submission.zip" else name] = upload
    return [*latest.values()]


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
        and not re.fullmatch(r"(conftest|lab|lab_[a-z]+)\.py", file.parts[-1])
        and not is_elsewhere(file)
    ]


def _candidates(files: list[File], lesson: Lesson) -> list[File]:
    """The files that are named as the homework is, or define what its stub defines."""
    # In a copy of the whole course, the student's file is the one that they were told to edit.
    files = [file for file in files if file.parts[-3:-1] == ("lessons", lesson.name)] or files
    named = [file for file in files if re.match(r"(?i)homework[\W\d]*\.py", file.parts[-1])]
    if len(files) > MAX_CANDIDATES:
        files = named or files
    if len(files) > MAX_CANDIDATES:
        raise Ungraded("ambiguous", f"There are {len(files)} files that could be the homework.")
    ours = {*DEFINITION.findall(stubs.stub(lesson).encode())}
    needed = len(ours) if named else 1  # Beside the homework, a helper may share a name or two.

    def resembles_the_stub(file: File) -> bool:
        return len(ours.intersection(DEFINITION.findall(file.read(MAX_FILE_BYTES)))) >= needed

    return [file for file in files if file in named or resembles_the_stub(file)]


def _only(files: list[File], lesson: Lesson) -> tuple[str, File]:
    texts = {decode(file.read(MAX_FILE_BYTES), file.path): file for file in files}
    faults = {source: _why_not(source, lesson) for source in texts}
    if all(faults.values()):
        raise Ungraded("missing", " ".join(f"{texts[s].path} {why}." for s, why in faults.items()))
    texts = {source: file for source, file in texts.items() if not faults[source]}
    if len(texts) > 1:
        texts.pop(stubs.stub(lesson), None)
    if len(texts) > 1:
        paths = ", ".join(sorted(file.path for file in texts.values()))
        raise Ungraded("ambiguous", f"These differ: {paths}. Keep one, and grade again.")
    return texts.popitem()


def _why_not(source: str, lesson: Lesson) -> str | None:
    if not source.strip():
        return "is empty"
    marked = stubs.marked_tasks(source)
    if marked and not marked >= {task.id for task in lesson.tasks}:
        for other in lessons(lesson.root):
            if marked == {task.id for task in other.tasks}:
                return f"is the homework of lesson {other.number}"
    return None
