"""The grading of every lesson, tested with answers whose marks are known."""

import os

import pytest

from grader import feedback, stubs
from grader.course import find_lesson, numbers, read_text
from grader.grading import grade_afresh
from grader.job import Isolation, Job
from grader.mistakes import mistakes, with_mistake
from tests.grader.machine import needs_sandbox

# COURSE_LESSONS=07 tests one lesson. COURSE_SEEDS=20 tries the references under more seeds.
LESSONS = [find_lesson(n) for n in os.environ.get("COURSE_LESSONS", "").split() or numbers()]
SEEDS = range(int(os.environ.get("COURSE_SEEDS", "1")))


def each(cases):
    """Parameters from (lesson, name, value) triples."""
    return [
        pytest.param(lesson, value, id=f"{lesson.name}-{name}") for lesson, name, value in cases
    ]


def assert_full_marks(lesson, result):
    assert result.passed, feedback.render(lesson, result, "homework.py")
    assert result.score == result.max_score
    assert all(len(check.passed_in) == 2 for task in result.tasks for check in task.checks)


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
def test_the_stub_scores_nothing_and_says_where_to_begin(lesson):
    source = stubs.stub(lesson)
    result = grade_afresh(Job(lesson, source, seed=1))
    text = feedback.render(lesson, result, "homework.py", width=200)
    assert result.score == 0, text
    assert text.count("Not started") == len(lesson.tasks), text
    assert f"begin at homework.py:{stubs.first_line(source, lesson.tasks[0].id)}" in text


@pytest.mark.parametrize(("lesson", "seed"), each((n, s, s) for n in LESSONS for s in SEEDS))
def test_the_reference_scores_full_marks(lesson, seed):
    assert_full_marks(lesson, grade_afresh(Job(lesson, read_text(lesson.reference()), seed=seed)))


@pytest.mark.parametrize(
    ("lesson", "task"), each((n, t.id, t.id) for n in LESSONS for t in n.tasks)
)
def test_a_task_needs_no_other_to_be_done(lesson, task):
    source = stubs.stub(lesson, solved=[task])
    assert_full_marks(lesson, grade_afresh(Job(lesson, source, seed=1001, task=task)))


@pytest.mark.parametrize(
    ("lesson", "path"),
    each((n, p.stem, p) for n in LESSONS for p in sorted(n.solutions.glob("other_answers/*.py"))),
)
def test_another_right_answer_scores_full_marks(lesson, path):
    assert_full_marks(lesson, grade_afresh(Job(lesson, read_text(path), seed=1002)))


@pytest.mark.parametrize(
    ("lesson", "mistake"), each((n, m.id, m) for n in LESSONS for m in mistakes(n))
)
def test_a_known_mistake_gets_its_own_diagnosis(lesson, mistake):
    job = Job(lesson, with_mistake(lesson, mistake), seed=1003, task=mistake.task)
    result = grade_afresh(job)
    text = feedback.render(lesson, result, "homework.py", width=2000)
    assert result.score < result.max_score, text
    assert mistake.diagnosis in text, text


@needs_sandbox
@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
def test_the_reference_scores_the_same_in_the_sandbox(lesson):
    job = Job(lesson, read_text(lesson.reference()), seed=1004, isolation=Isolation.SANDBOX)
    assert_full_marks(lesson, grade_afresh(job))
