from pathlib import Path

from grader import feedback
from grader.grading import grade_afresh
from grader.job import Job
from tests.grader.course_copy import LESSON


def test_the_finished_server_passes_the_checks_of_lesson_07():
    source = Path(__file__).with_name("pkb_as_homework.py").read_text("utf-8")
    result = grade_afresh(Job(LESSON, source, finished_code=True))
    assert result.passed, feedback.render(LESSON, result, "pkb")
