"""The students' copy holds no answers, and all that a student needs still works in it."""

import subprocess
import sys

import pytest

from grader import stubs
from grader.course import lessons, read_text
from grader.student import BUILDING_BLOCKS
from tests.grader.course_copy import REFERENCE, STUB, copy_course, run
from tests.grader.test_class import HIDDEN_CHECK

# One process for every lesson, since starting Python with the SDK is most of the cost.
EVERY_LESSON = """
import sys
from pathlib import Path
from grader import feedback, workbook
from grader.commands import lab
from grader.course import lessons, read_text
from grader.grading import grade_afresh
from grader.job import Job

for lesson in lessons():
    assert lesson.root == Path.cwd().resolve()
    stub = read_text(lesson.homework)
    failing = grade_afresh(Job(lesson, stub, fail_fast=True))
    assert "Hint 1 of 3" in feedback.hints(lesson, failing, 80)
    lesson.homework.write_bytes(Path(sys.argv[1], lesson.name, "homework.py").read_bytes())
    assert grade_afresh(Job(lesson, read_text(lesson.homework))).passed, lesson.name
    assert workbook.reset(lesson) and read_text(lesson.homework) == stub
    lab.command([lesson.number, "--era", "2026-07-28"], standalone_mode=False)
    print("works:", lesson.name)
"""


@pytest.fixture
def handout(course, tmp_path):
    (course / "lessons/lesson07/homework.py").write_bytes(REFERENCE.encode())
    (course / "instructor/lesson07").mkdir(parents=True)
    (course / "instructor/lesson07/test_more.py").write_text(HIDDEN_CHECK, "utf-8")
    (course / ".git").mkdir()

    def make(settings=""):
        (course / "instructor/settings.toml").write_text(settings, "utf-8")
        code, text = run(course, "handout", tmp_path / "copy")
        assert code == 0, text
        return tmp_path / "copy"

    return make


def test_it_holds_no_answer(handout):
    copy = handout()
    paths = {p.relative_to(copy).as_posix(): p for p in copy.rglob("*") if p.is_file()}
    assert {name for name in paths if name.startswith("pkb/")} == {*BUILDING_BLOCKS, "pkb/cli.py"}
    assert not [name for name in paths if "solutions" in name or name.startswith(".git/")]
    texts = (path.read_text("utf-8", errors="replace") for path in paths.values())
    everything = " ".join(" ".join(texts).split())
    assert "Nobody passes this" not in everything
    for lesson in lessons():
        for task in lesson.tasks:
            answer = stubs.region(read_text(lesson.reference()), task.id)["answer"]
            assert " ".join(answer.split()) not in everything, (lesson.name, task.id)


def test_every_lessons_grading_hints_reset_and_lab_work_in_it(handout, course):
    command = [sys.executable, "-X", "utf8", "-c", EVERY_LESSON, course / "solutions"]
    done = subprocess.run(command, cwd=handout(), capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("works: lesson") == len(lessons())


def test_some_lessons_only_with_the_instructors_points(handout):
    copy = handout('release = ["02", "07"]\n[points.07]\nwrite_note = 14\n')
    assert sorted(p.name for p in copy.glob("*/lesson*")) == sorted(["lesson02", "lesson07"] * 2)
    assert (copy / "lessons/lesson07/homework.py").read_text("utf-8") == STUB
    _, text = run(copy, "lesson", "07")
    assert "Score: 0/20" in text
    assert "This covers the public checks" in text
    code, text = run(copy, "site")
    assert code == 0, text
    assert (copy / "site/lesson07/index.html").exists()
    assert not list((copy / "site").rglob("solutions"))
    for command in (["demo"], ["lab", "--case", "summarize-and-save"], ["diff", "07"], ["tests"]):
        code, text = run(copy, *command)
        assert (code, "left out of this copy" in text) == (1, True), text


def test_it_never_writes_over_a_folder_in_use(tmp_path):
    course = copy_course(tmp_path / "course")
    code, text = run(course, "handout", tmp_path)
    assert (code, "is not empty" in text) == (1, True)
