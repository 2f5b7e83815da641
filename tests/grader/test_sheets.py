"""Filling in the instructor's own Canvas or Moodle sheet."""

import csv

import pytest

from grader.classroom.records import Record
from grader.classroom.sheet import Sheet
from grader.course import CourseError
from tests.grader.course_copy import LESSON

CANVAS = """\
Student,ID,SIS Login ID,Section,Lesson 06 (501),Lesson 07 (502),Current Score
,,,,Manual Posting,Manual Posting,
    Points Possible,,,,10.00,20.00,(read only)
"A, Student",11,sa1,One,9,,90
=SUM(A1),12,sb2,One,8,3,80
"""
MOODLE = """\
Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)
Participant 11,Student A,Submitted,,20.00,-
Participant 12,Student B,No submission,3,20.00,-
"""
GERMAN = """\
ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)
Teilnehmer/in11;Student A;Abgegeben;;20,00;-
"""


def filled(tmp_path, text, column=None, **who):
    (tmp_path / "in.csv").write_bytes(text.encode())
    sheet = Sheet(tmp_path / "in.csv", LESSON, column)
    record = Record(**{"student": "x", "status": "graded", "result": {"score": 7.25}, **who})
    assert sheet.enter(record)
    sheet.save(tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    return list(csv.reader(lines, delimiter=sheet.delimiter))


def test_canvas_gets_the_scaled_score_and_nothing_else_changes(tmp_path):
    expected = list(csv.reader(CANVAS.splitlines()))
    expected[3][5], expected[4][0] = "14.5", "'=SUM(A1)"
    assert filled(tmp_path, CANVAS, id="11") == expected


def test_moodle_gets_the_scaled_score_and_nothing_else_changes(tmp_path):
    expected = list(csv.reader(MOODLE.splitlines()))
    expected[1][3] = "14.5"
    assert filled(tmp_path, MOODLE, id="11") == expected


@pytest.mark.parametrize("sheet", [CANVAS, MOODLE], ids=["canvas", "moodle"])
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n\n,,,\n"),
        lambda text: text.replace(", ", "_").replace(",", ";"),
        lambda text: text.replace(" ", "\N{NO-BREAK SPACE}"),
        lambda text: text.replace("Points Possible", "Points possibles"),
        lambda text: "Spring term\n" + text.upper(),
    ],
)
def test_a_sheet_as_people_save_it(tmp_path, sheet, resave):
    [row] = [row for row in filled(tmp_path, resave(sheet), id="11") if "14.5" in row]
    assert any(cell.endswith("11") for cell in row)


def test_a_translated_worksheet_needs_its_column_named(tmp_path):
    with pytest.raises(CourseError, match=r"--column: .*'Bewertung'"):
        filled(tmp_path, GERMAN, id="11")
    assert filled(tmp_path, GERMAN, "bewertung", id="11")[1][3] == "14,5"


@pytest.mark.parametrize("column", ["501", "lesson 06", "Lesson 06 (501)"])
def test_a_canvas_column_by_title_or_id(tmp_path, column):
    assert filled(tmp_path, CANVAS, column, id="11")[3][4:6] == ["7.25", ""]


@pytest.mark.parametrize("title", ["Lesson 06", "Homework 6"])
def test_another_lessons_column_is_never_taken_for_ours(tmp_path, title):
    only_06 = f"Student,ID,Section,{title} (501)\nA,11,One,9\n"
    with pytest.raises(CourseError, match="--column"):
        filled(tmp_path, only_06, id="11")


@pytest.mark.parametrize("name", ["student_a", "sa1"])
def test_a_folder_is_matched_by_name_or_login(tmp_path, name):
    assert filled(tmp_path, CANVAS, student=name)[3][5] == "14.5"


def test_a_name_that_fits_two_rows_is_entered_in_neither(tmp_path):
    (tmp_path / "in.csv").write_text(MOODLE.replace("Student B", "Student A"), "utf-8")
    sheet = Sheet(tmp_path / "in.csv", LESSON, None)
    assert not sheet.enter(Record(student="Student A", status="graded", result={"score": 1}))


def test_a_folder_named_by_a_number_is_not_matched_with_an_earlier_grade(tmp_path):
    (tmp_path / "in.csv").write_text(CANVAS, "utf-8")
    sheet = Sheet(tmp_path / "in.csv", LESSON, None)
    assert not sheet.enter(Record(student="9", status="graded", result={"score": 1}))


def test_moodles_columns_in_another_order(tmp_path):
    sheet = "Maximum Grade,Grade,Tries,Full name,Identifier\n20,,3,Student A,Participant 11\n"
    assert filled(tmp_path, sheet, student="student_a")[1][1] == "14.5"


@pytest.mark.parametrize("maximum", ["", "1.000", "n/a"])
def test_a_doubtful_maximum_is_refused(tmp_path, maximum):
    with pytest.raises(CourseError, match=f"marks 'Student A' out of '{maximum}'"):
        filled(tmp_path, MOODLE.replace("20.00", maximum, 1), id="11")


def test_some_other_file_is_refused(tmp_path):
    with pytest.raises(CourseError, match="lists no students"):
        filled(tmp_path, "name,mark\nA,1\n")
