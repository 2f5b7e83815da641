"""noxfile.py finds the lessons, and makes the environment again only when the pins change."""

import importlib.util
import shutil
import subprocess
import sys
from unittest.mock import Mock

from grader.course import ROOT, numbers


def nox(*arguments):
    command = [sys.executable, "-m", "nox", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout


def test_bare_nox_says_what_to_do_next():
    assert "nox -s lesson01" in nox()


def test_there_is_a_session_for_each_lesson_and_each_command():
    listed = {line.split()[1] for line in nox("--list").splitlines() if line.startswith("- ")}
    commands = {path.stem for path in ROOT.glob("grader/commands/[a-z]*.py")} - {"lesson"}
    assert listed == {f"lesson{number}" for number in numbers()} | commands


def test_the_environment_is_made_once_for_each_set_of_pins(tmp_path):
    shutil.copy(ROOT / "noxfile.py", tmp_path)
    (tmp_path / "requirements.txt").write_text("mcp==1\n")
    spec = importlib.util.spec_from_file_location("noxfile", tmp_path / "noxfile.py")
    noxfile = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(noxfile)
    noxfile.PYTHON.parent.mkdir(parents=True)
    noxfile.PYTHON.touch()

    def installs():
        session = Mock()
        noxfile.prepare(session)
        return session.run.called

    assert [installs(), installs()] == [True, False]
    (tmp_path / "requirements.txt").write_text("mcp==2\n")
    assert [installs(), installs()] == [True, False]
