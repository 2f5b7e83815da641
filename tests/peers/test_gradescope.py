"""The autograder zip, run by its own two scripts in Gradescope's documented folder layout."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.grader.course_copy import STUB, copy_course, mistaken, run
from tests.grader.test_class import HIDDEN_CHECK

pytestmark = pytest.mark.skipif(
    not hasattr(os, "getuid") or os.getuid() != 0, reason="Gradescope runs its scripts as root"
)


@pytest.fixture(scope="module")
def autograder(tmp_path_factory):
    course = copy_course(tmp_path_factory.mktemp("course"))
    (course / "instructor/lesson07").mkdir(parents=True)
    (course / "instructor/lesson07/test_more.py").write_text(HIDDEN_CHECK, "utf-8")
    assert run(course, "gradescope", "07")[0] == 0
    # Not under pytest's own folder, which the student's user could not enter.
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        home.chmod(0o755)
        archive = course / "dist/autograder-lesson07.zip"
        subprocess.run(["unzip", "-q", archive, "-d", home / "source"], check=True)
        shutil.copy(home / "source/run_autograder", home)
        (home / "submission_metadata.json").write_text("{}")
        environment = os.environ | {"AUTOGRADER": folder}
        subprocess.run(["bash", home / "source/setup.sh"], check=True, env=environment)
        yield home


def submit(home, files):
    for name in ("submission", "results"):
        shutil.rmtree(home / name, ignore_errors=True)
        (home / name).mkdir()
    for name, text in files.items():
        (home / "submission" / name).write_text(text, "utf-8")
    subprocess.run([home / "run_autograder"], env=os.environ | {"AUTOGRADER": str(home)})
    return json.loads((home / "results/results.json").read_bytes())


def test_marks_and_feedback_with_hidden_checks_kept_hidden(autograder):
    results = submit(autograder, {"homework.py": mistaken("gather")})
    assert results["score"] == 8.76
    assert sum(test["score"] for test in results["tests"]) == pytest.approx(8.76, abs=0.01)
    assert "3 sampling requests were open at once" in results["output"]
    assert "Score: 9.33/10" in results["output"]
    assert "a secret" not in results["output"]
    [hidden] = [test for test in results["tests"] if test["name"] == "a secret"]
    assert (hidden["visibility"], hidden["status"]) == ("after_published", "failed")


def test_the_wrong_file_is_told_so(autograder):
    assert "There is no homework.py" in submit(autograder, {"essay.txt": ""})["output"]


@pytest.mark.parametrize(
    ("path", "mode"),
    [
        ("results/results.json", "w"),
        ("source/instructor/lesson07/test_more.py", "r"),
        ("source/tests/lesson07/test_write_note.py", "r"),
        ("source/grader/results.py", "a"),
    ],
)
def test_the_homework_cannot_touch_the_results_or_the_checks(autograder, path, mode):
    source = f"{STUB}\nopen({str(autograder / path)!r}, {mode!r})\n"
    results = submit(autograder, {"homework.py": source})
    assert (results["score"], "PermissionError" in results["output"]) == (0, True)


def test_there_is_a_result_even_when_python_is_gone(autograder):
    (autograder / "source/env").rename(autograder / "source/gone")
    try:
        assert "not your fault" in submit(autograder, {"homework.py": STUB})["output"]
    finally:
        (autograder / "source/gone").rename(autograder / "source/env")
