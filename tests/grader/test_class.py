"""`nox -s grade`, from the submissions to the files that the instructor reads."""

import csv
import json

import pytest

from grader.classroom.records import Record
from grader.classroom.report import write_report
from grader.course import CourseError, Settings, read_table
from tests.grader.course_copy import LESSON, REFERENCE, STUB, mistaken, run

HIDDEN_CHECK = """
from grader.checking import check, expect

@check("write_note", "a secret", why="", read="Asking the user")
async def test_secret(homework):
    expect(False, "Nobody passes this.")
"""


def hand_in(course, submissions):
    for name, source in submissions.items():
        (course / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (course / "in" / name).write_bytes(source.encode())


def grade(course, *options, **environment):
    return run(course, "grade", "in", "--lesson", "07", "--out", "out", *options, **environment)


def grades(course):
    with (course / "out/grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def test_a_class_is_graded_and_a_rerun_does_only_what_is_left(course):
    hand_in(
        course,
        {
            "right_1_10_homework.py": REFERENCE,
            "=SUM(A1)_LATE_2_11_homework.py": mistaken("gather"),
            "stub_3_12_homework.py": STUB,
            "a&b_4_13_essay.pdf": "",
        },
    )
    rows = "".join(f"S{n},{n},One,\n" for n in range(1, 6))
    (course / "book.csv").write_text(f"Student,ID,Section,Lesson 07 (9)\n{rows}", "utf-8")
    code, text = grade(course, "--trust", "--sheet", "book.csv")
    assert code == 0, text
    assert "public checks and 0 hidden" in text
    assert "Entered 3 grades under 'Lesson 07 (9)', out of 10" in text
    assert {name: (row["score"], row["status"]) for name, row in grades(course).items()} == {
        "right": ("10", "graded"),
        "'=SUM(A1)": ("9.33", "graded"),
        "stub": ("0", "graded"),
        "a&b": ("", "missing"),
        "S5": ("", "missing"),
    }
    assert grades(course)["'=SUM(A1)"]["summarize_all"] == "3.33"
    assert grades(course)["'=SUM(A1)"]["late"] == "late"
    filled = (course / "out/book-filled.csv").read_text("utf-8-sig").splitlines()
    assert [row.split(",")[3] for row in filled[1:]] == ["10", "9.33", "0", "", ""]
    [letter] = (course / "out/feedback").glob("SUM-A1-*.txt")
    assert "3 sampling requests were open at once" in letter.read_text("utf-8")
    report = (course / "out/report.html").read_text("utf-8")
    assert "a&amp;b" in report
    assert "<strong>1 of 3</strong> failed: summarize_all asks for one summary" in report

    before = (course / "out/grades.csv").read_bytes()
    [kept], [cut] = (list((course / "out/results").glob(f"{n}-*")) for n in ("right", "stub"))
    written, whole = kept.stat().st_mtime_ns, cut.read_bytes()
    cut.write_bytes(whole[:100])  # As an interruption would leave it.
    assert grade(course, "--trust", "--sheet", "book.csv")[0] == 0
    assert (course / "out/grades.csv").read_bytes() == before
    assert (kept.stat().st_mtime_ns, cut.read_bytes()) == (written, whole)


def test_the_instructors_points_and_hidden_checks_count(course):
    hand_in(course, {"right/homework.py": REFERENCE})
    (course / "instructor/lesson07").mkdir(parents=True)
    (course / "instructor/settings.toml").write_text("[points.07]\nwrite_note = 14\n", "utf-8")
    (course / "instructor/lesson07/test_more.py").write_text(HIDDEN_CHECK, "utf-8")
    assert grade(course, "--trust")[0] == 0
    row = grades(course)["right"]
    assert (row["score"], row["public_score"], row["max_score"]) == ("18", "20", "20")
    [record] = (course / "out/results").glob("right-*.json")
    assert json.loads(record.read_bytes())["result"]["tasks"][1]["checks"][-1]["hidden"]

    (course / "instructor/lesson07/test_more.py").write_text("import nonsense\n", "utf-8")
    code, text = grade(course, "--trust")
    assert (code, "Its checks do not load" in text) == (1, True)
    assert grades(course)["right"]["score"] == "18"


def test_the_report_counts_a_cause_once_and_a_task_not_begun_as_no_mistake(tmp_path):
    def failing_every_task(message):
        check = {"name": "it works", "passed": False, "ran": True, "message": message}
        tasks = [{"id": task.id, "checks": [check]} for task in LESSON.tasks]
        return Record(student="s", status="graded", result={"score": 0, "tasks": tasks})

    records = map(failing_every_task, ["NotImplementedError: todo", "SyntaxError: oops"])
    write_report(tmp_path / "report.html", LESSON, records)
    report = (tmp_path / "report.html").read_text("utf-8")
    assert (report.count("SyntaxError"), report.count("NotImplementedError")) == (1, 0)


def test_a_settings_file_that_is_not_toml_shows_the_unseen_character(tmp_path):
    (tmp_path / "settings.toml").write_text("[points.07]\nwrite_note =\xa06\n", "utf-8")
    with pytest.raises(CourseError, match=r"line 2.*write_note =\\xa06"):
        read_table(tmp_path / "settings.toml", Settings)


def test_without_a_sandbox_nothing_runs(course, tmp_path):
    hand_in(course, {"s/homework.py": f"open({str(tmp_path / 'ran')!r}, 'w')"})
    code, text = grade(course, PATH=str(tmp_path))
    assert code == 1
    assert "There is no sandbox" in text
    assert "--trust" in text
    assert not (tmp_path / "ran").exists()
