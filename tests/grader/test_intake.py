"""Finding each student's homework in the downloads that instructors really get."""

import io
import sys
import tarfile
import unicodedata
import zipfile

import pytest

from grader import stubs
from grader.classroom import files
from grader.classroom.choice import Ungraded, homework_in, homework_of
from grader.classroom.students import students_in
from grader.course import CourseError, find_lesson, lessons
from tests.grader.course_copy import LESSON, STUB

ANSWER = "class TitleForm: ...\ndef build(notes): ..."
OTHER_ANSWER = ANSWER.replace("...", "pass")


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


def lay_out(folder, members):
    for name, data in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder


def found(path):
    """For each student the text that would be graded, or the status and its reason."""
    outcomes = {}
    for student in students_in(path):
        try:
            chosen = homework_of(student, LESSON)
            outcomes[student.name] = chosen.source + (" (late)" if chosen.late else "")
        except Ungraded as ungraded:
            outcomes[student.name] = f"{ungraded.status}: {ungraded.reason}"
    return outcomes


def test_a_folder_or_an_archive_for_each_student(tmp_path):
    whole_course = {
        "c/lessons/lesson07/homework.py": "d",
        "c/lessons/lesson08/homework.py": "no",
        "c/solutions/lesson07/homework.py": "no",
        "__MACOSX/c/lessons/lesson07/._homework.py": "no",
    }
    members = {
        "a/homework.py": "a",
        "a/conftest.py": "no",
        "b/deep/er/Homework (1).py": "b",
        "b/homework.py": STUB,
        "c.tar.gz": tarred({"./homework.py": "c"}),
        "d.zip": zipped(whole_course),
        "e/outer.zip": zipped({"inner.zip": zipped({"homework.py.txt": "e"})}),
        "f.zip": zipped({"homework.py": "f", "helper.py": "no"}),
        unicodedata.normalize("NFD", "é/homework.py"): "é",
        "roster.csv": "no",
        ".DS_Store": "no",
    }
    assert found(lay_out(tmp_path, members)) == {name: name for name in "abcdefé"}


@pytest.mark.parametrize("wrapping", ["folder", "zip", "zip in a folder", "nested folder"])
def test_a_canvas_download(tmp_path, wrapping):
    members = {
        "studenta_11_500_homework.py": "first",
        "studenta_LATE_11_900_homework-1.py": "second",
        "studenta_11_901_notes.pdf": "no",
        "étudiantb_12_501_submission.zip": zipped({"lessons/lesson07/homework.py": "b"}),
        "LATE_anon_Xy7Qa_502_homework.py": "c",
    }
    path = {
        "folder": lambda: lay_out(tmp_path, members),
        "zip": lambda: lay_out(tmp_path, {"s.zip": zipped(members)}) / "s.zip",
        "zip in a folder": lambda: lay_out(tmp_path, {"s.zip": zipped(members)}),
        "nested folder": lambda: lay_out(tmp_path / "x" / "submissions", members) and tmp_path,
    }[wrapping]()
    assert found(path) == {"studenta": "second (late)", "étudiantb": "b", "anon_Xy7Qa": "c (late)"}


@pytest.mark.parametrize(
    ("first", "second", "outcome"),
    [
        (("homework.py", ANSWER), ("test_homework.py", "import homework"), ANSWER),
        (("homework.py", STUB), ("my_answers.py", ANSWER), ANSWER),
        (("homework.py", ""), ("my_answers.py", ANSWER), ANSWER),
        (("hw7.py", ANSWER), ("hw5.py", stubs.stub(find_lesson("05"))), ANSWER),
        (("hw7.py", OTHER_ANSWER), ("hw7 (1)-2.py", ANSWER), ANSWER),
        (("submission.zip", b"cut short"), ("homework.py", ANSWER), ANSWER),
        (("homework.py", ANSWER), ("homework_old.py", OTHER_ANSWER), "ambiguous"),
        (("homework.py", OTHER_ANSWER), ("final.py", ANSWER), "ambiguous"),
    ],
    ids=range(8),
)
def test_which_of_two_canvas_uploads_counts(tmp_path, first, second, outcome):
    members = {f"s_11_500_{first[0]}": first[1], f"s_11_501_{second[0]}": second[1]}
    assert found(lay_out(tmp_path, members))["s"].startswith(outcome)


def test_no_other_file_of_a_lessons_folder_is_taken_for_the_homework():
    for lesson in lessons():
        assert homework_in(lesson.folder, lesson).path == "homework.py"


def test_a_date_in_the_names_does_not_make_one_student_of_two(tmp_path):
    members = {"a_2027_01_15.py": ANSWER, "b_2027_01_16.py": OTHER_ANSWER}
    assert found(lay_out(tmp_path, members)) == {"a": ANSWER, "b": OTHER_ANSWER}


def test_names_in_an_old_windows_encoding(tmp_path):
    packed = zipped({"s/homework.py": "1", "s/resumX.pdf": ""}).replace(b"resumX", b"resum\x82")
    assert found(lay_out(tmp_path, {"a.zip": packed, "b.py": ANSWER}))["a"] == "1"
    with pytest.raises(CourseError, match="Unpack it"):
        students_in(tmp_path / "a.zip")


def test_a_moodle_download_keeps_namesakes_apart(tmp_path):
    members = {
        "Student A_7_assignsubmission_file_/homework.py": "7",
        "Student A_7_assignsubmission_onlinetext/onlinetext.html": "no",
        "Student A_8_assignsubmission_file/homework.py": "8",
        "Élève B_9_assignsubmission_file_homework.py": "9",
    }
    expected = {"Student A (7)": "7", "Student A (8)": "8", "Élève B": "9"}
    assert found(lay_out(tmp_path, members)) == expected


@pytest.mark.parametrize("path", ["only/homework.py", "only/lessons/lesson07/homework.py"])
def test_a_class_of_one(tmp_path, path):
    assert found(lay_out(tmp_path, {path: "x", "only/README.md": ""})) == {"only": "x"}


@pytest.mark.parametrize(
    ("members", "outcome"),
    [
        ({"s/homework.py": "1", "s/homework (1).py": "2"}, "ambiguous: These differ"),
        ({"s/homework.py": "1", "s.zip": zipped({"homework.py": "2"})}, "ambiguous"),
        ({"s/essay.pdf": ""}, "missing: There is no homework.py for lesson 07 in: s/essay.pdf"),
        ({"s/lesson08/homework.py": "8"}, "missing"),
        ({"s/scratch.py": "print(1)"}, "missing"),
        ({"s/homework.py": "\n"}, "missing: s/homework.py is empty"),
        ({"s/homework.py": ANSWER.encode("utf-16-le")}, "rejected: s/homework.py is not UTF-8"),
        ({"s/homework.py": stubs.stub(find_lesson("05"))}, "is the homework of lesson 05"),
        ({"s/homework.py": "é".encode("utf-16")}, "rejected: s/homework.py is not UTF-8"),
        ({"s/homework.py": "#" * 1_000_001}, "rejected: s/homework.py is over the limit"),
        ({"s.zip": b"not a zip"}, "rejected: s.zip was not opened"),
        ({"s.zip": zipped({"../../homework.py": "1"})}, "leads outside it"),
        ({"s.tgz": tarred({"../homework.py": "1"})}, "leads outside it"),
        ({"s.zip": zipped({"homework.py": "1", "big": "0" * 3_000_000})}, "unpacks to more"),
        ({"s.tgz": tarred({"homework.py": "1", "big": "0" * 3_000_000})}, "unpacks to more"),
        ({"s.zip": zipped({f"{n}.zip": zipped({}) for n in range(11)})}, "more than 10 archives"),
    ],
)
def test_a_doubtful_submission_is_listed_with_its_reason(tmp_path, monkeypatch, members, outcome):
    monkeypatch.setattr(files, "MAX_ARCHIVE_BYTES", 2_000_000)
    outcomes = found(lay_out(tmp_path, members | {"t/homework.py": "fine"}))
    assert outcome in outcomes["s"]
    assert outcomes["t"] == "fine"


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege")
def test_a_link_to_the_reference_is_not_followed(tmp_path):
    (tmp_path / "s").mkdir()
    (tmp_path / "s/homework.py").symlink_to(LESSON.reference())
    (tmp_path / "t").symlink_to(LESSON.solutions)
    assert [outcome.split(":")[0] for outcome in found(tmp_path).values()] == ["missing"] * 2


def test_an_empty_download_is_an_error(tmp_path):
    with pytest.raises(CourseError, match="no submissions"):
        students_in(tmp_path)
