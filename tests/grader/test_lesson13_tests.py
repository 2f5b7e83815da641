"""Lesson 13's tests are ordinary pytest tests, and only real ones earn marks."""

import re
import shutil
import subprocess
import sys

import pytest

from grader.course import ROOT, find_lesson, read_text
from grader.grading import grade_afresh
from grader.job import Job

LESSON = find_lesson("13")
CONFTEST = """
import pytest
from tests.lesson13.servers import Variant

@pytest.fixture
def serve():
    return Variant(style=0).build

@pytest.fixture(params=["legacy", "auto"])
def mode(request):
    return request.param
"""
# It gives the first bug its chance, looks at nothing, and fails when the condition says so.
GUESSER = """
import itertools
from mcp import Client

runs = itertools.count(1)

async def test_append_note(serve, mode):
    async with Client(serve(dict(a="b")), mode=mode) as client:
        await client.call_tool("append_note", dict(note_id="a", text="c"))
    run = next(runs)
    assert not ({condition})
"""


def test_the_lab_and_the_reference_pass_under_plain_pytest_in_another_project(tmp_path):
    settings = re.search(r"```ini.*?\n(.*?)```", read_text(LESSON.folder / "index.md"), re.S)[1]
    (tmp_path / "pytest.ini").write_text(settings, encoding="utf-8")
    shutil.copy(LESSON.folder / "lab.py", tmp_path / "test_lab.py")
    shutil.copy(LESSON.reference(), tmp_path / "test_reference.py")
    (tmp_path / "conftest.py").write_text(CONFTEST, encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "-o", f"pythonpath='{ROOT.as_posix()}'"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "24 passed" in ran.stdout, ran.stdout


# The first two runs are on right servers, and the third is on a broken one.
@pytest.mark.parametrize("condition", ["True", "False", "run > 1", "run > 2", "run == 3"])
def test_failing_by_rote_earns_nothing(condition):
    job = Job(LESSON, GUESSER.format(condition=condition), seed=1, task="append_note")
    assert grade_afresh(job).score == 0


def test_every_server_looks_the_same_until_its_bug_matters():
    """A test that compares all that it can see, short of calling a tool, sees no difference."""
    source = """
from mcp import Client

seen = set()

async def test_append_note(serve, mode):
    async with Client(serve({}), mode=mode) as client:
        seen.add(repr([client.server_info, client.server_capabilities, await client.list_tools()]))
    assert len(seen) == 1
"""
    [task] = grade_afresh(Job(LESSON, source, seed=1, task="append_note")).tasks
    assert task.checks[0].happened.startswith("Your tests all passed")


def test_the_homework_is_not_collected_as_a_test(pytestconfig):
    assert not any(LESSON.homework.match(name) for name in pytestconfig.getini("python_files"))
