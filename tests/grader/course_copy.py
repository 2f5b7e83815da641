"""Run the course's commands in a copy of it, so that tests leave a student's own files alone."""

import os
import shutil
import subprocess
import sys

from grader import stubs
from grader.course import ROOT, find_lesson, read_text
from grader.mistakes import mistakes, with_mistake

LESSON = find_lesson("07")
REFERENCE = read_text(LESSON.reference())
STUB = stubs.stub(LESSON)
COMMAND = [sys.executable, "-X", "utf8", "-m", "grader"]


def mistaken(name):
    return with_mistake(LESSON, next(m for m in mistakes(LESSON) if m.id == name))


def in_summarize_all(code):
    """The reference, with lines put at the start of its first answer."""
    marker = "        # --8<-- [start:summarize_all]\n"
    lines = "".join(f"        {line}\n" for line in code.splitlines())
    return REFERENCE.replace(marker, marker + lines)


def copy_course(target):
    """A fresh clone, in effect: every homework.py is the stub."""
    ignore = shutil.ignore_patterns("node_modules", ".stub.py")
    for name in ("grader", "lessons", "pkb", "solutions", "tests"):
        shutil.copytree(ROOT / name, target / name, ignore=ignore)
    for path in ROOT.iterdir():
        if path.is_file():
            shutil.copy(path, target)
    for homework in target.glob("lessons/lesson*/homework.py"):
        homework.write_bytes(stubs.stub(find_lesson(homework.parent.name, target)).encode())
    return target


def run(root, *arguments, typed="", **environment):
    """Returns the exit code, and all that the command printed."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=root,
        input=typed,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env=os.environ | {"COLUMNS": "100"} | environment,
    )
    return done.returncode, done.stdout
