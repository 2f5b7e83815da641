"""The authoring check rejects each kind of fault, and the scaffold makes a lesson that works."""

import pytest

from grader.authoring import lesson_faults, untested_blocks
from grader.course import CourseError, find_lesson
from tests.grader.course_copy import run


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_bytes(path.read_text("utf-8").replace(old, new).encode())


def test_each_fault_is_named(course):
    folder = course / "lessons/lesson07"
    assert list(lesson_faults(find_lesson("07", course))) == []
    edit(course / "solutions/lesson07/homework.py", "CAP = 5", "CAP = 6")
    edit(folder / "lesson.toml", '    "Which line costs money?', '    # "')
    edit(folder / "index.md", "## Loops that sample", "## Loops")
    faults = "\n".join(lesson_faults(find_lesson("07", course)))
    assert "The stub is stale" in faults
    assert "short_circuit needs 3 hints" in faults
    assert '"Loops that sample", which is not a heading' in faults


@pytest.mark.parametrize(
    ("block", "is_tested"),
    [
        ('--8<-- "lessons/lesson07/lab.py:server"', True),
        ("print('typed into the page')", False),
        ('--8<-- "lessons/lesson07/' + 'unused.py"', False),
    ],
)
def test_python_on_a_page_must_come_from_a_tested_file(course, block, is_tested):
    (course / "lessons/lesson07" / "unused.py").touch()
    (course / "page.md").write_text(f"Text\n\n```python\n{block}\n```\n", "utf-8")
    assert (list(untested_blocks(course / "page.md", course)) == []) == is_tested


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("points = 2", "pionts = 2", "task.2.pionts"),
        ("points = 2", "points = -2", "greater than 0"),
        ("minutes = 60", "minutes = ", "not valid TOML"),
    ],
)
def test_a_slip_in_lesson_toml_is_named(course, old, new, message):
    edit(course / "lessons/lesson07/lesson.toml", old, new)
    with pytest.raises(CourseError, match=message):
        find_lesson("07", course)


def test_a_scaffolded_lesson_is_graded_with_no_edit_to_code(course):
    assert run(course, "new_lesson", "42", 'The "answer"')[0] == 0
    assert run(course, "lesson", "42", "--solution")[0] == 0
    assert "Not started: count the words" in run(course, "lesson", "42")[1]
    assert "is there already" in run(course, "new_lesson", "42")[1]
