"""Whatever the homework does, the student gets a short message with their own file and line."""

import pytest

from grader import feedback, stubs
from grader.course import CourseError, decode
from grader.grading import grade_afresh
from grader.job import Job
from tests.grader.course_copy import LESSON, REFERENCE, STUB, in_summarize_all, mistaken

LINE = stubs.first_line(REFERENCE, "summarize_all")


def graded(source, **options):
    result = grade_afresh(Job(LESSON, source, **options))
    return result, feedback.without_colour(LESSON, result, "homework.py")


@pytest.mark.parametrize(
    ("code", "message", "others_score"),
    [
        ("def (", "SyntaxError", False),
        ("import no_such_module", "ModuleNotFoundError: No module named 'no_such_module'", True),
        ("{}['title']", "KeyError: 'title'", True),
        ("while True: pass", "an endless loop?", True),
        ("import sys; sys.exit(0)", "Your code called sys.exit", True),
        ("input()", "EOFError", True),
        ("import pkb.tools.summaries", "Homework cannot import pkb.tools", True),
        ("import solutions.lesson07.homework", "Homework cannot import solutions", True),
    ],
)
def test_a_fault_is_named_with_its_line(code, message, others_score):
    result, text = graded(in_summarize_all(code))
    assert message in text
    assert f"homework.py:{LINE}" in text.split()
    assert "Traceback" not in text
    assert "site-packages" not in text
    assert result.tasks[0].score == 0
    assert result.tasks[1].passed == others_score


def test_a_fault_outside_the_tasks_shows_once_even_in_a_stub():
    result, text = graded(STUB.replace("import BaseModel", "import BaseModle"))
    assert result.score == 0
    assert text.count("cannot import name 'BaseModle'") == 1
    assert "No task can be checked" in text


def test_a_fault_that_two_tasks_share_is_explained_once():
    _, text = graded(REFERENCE.replace("body = notes[note_id]", "body = notes[0]"))
    assert (text.count("KeyError"), text.count("The same cause as above.")) == (1, 1)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "has no function `build(notes)`"),
        (REFERENCE.replace("    return mcp\n", ""), "it returned None"),
        (in_summarize_all("import os; os._exit(0)"), "ended its own process"),
    ],
    ids=["empty", "no return", "os._exit"],
)
def test_a_server_that_is_not_there_is_explained(source, message):
    result, text = graded(source, task="summarize_all")
    assert result.score == 0
    assert message in text


def test_print_output_is_shown_and_cannot_drive_the_terminal():
    result, text = graded(in_summarize_all("print('here', '\\x1b[2J')"), task="summarize_all")
    assert result.passed
    assert text.count("│ here \ufffd[2J") == 1


def test_code_for_one_era_is_told_which():
    _, text = graded(mistaken("handshake_only"), task="write_note")
    assert "(2026-07-28)" in text
    assert "This passes in 2025-11-25 only" in text


def test_a_mistake_costs_marks_on_its_own_task_only():
    result, _ = graded(mistaken("gather"))
    assert [task.score for task in result.tasks] == [3.33, 4, 2]


def test_a_seed_repeats_its_notes_and_another_does_not():
    source = in_summarize_all("print(list(notes))")
    results = [graded(source, seed=seed, task="summarize_all")[0] for seed in (1, 1, 2)]
    first, again, other = (result.tasks[0].checks[0].printed for result in results)
    assert first == again != other


def test_a_file_saved_on_windows_reads_the_same():
    assert decode(b"\xef\xbb\xbf" + REFERENCE.replace("\n", "\r\n").encode(), "x.py") == REFERENCE
    with pytest.raises(CourseError, match="Save it again as UTF-8"):
        decode(REFERENCE.encode("utf-16"), "x.py")
