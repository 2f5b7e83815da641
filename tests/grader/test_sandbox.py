"""A submission cannot hurt the class or set its own grade. All that it reaches for is ours."""

import csv
import socket

import pytest

from grader.course import ROOT, lessons
from grader.grading import grade_afresh
from grader.job import Job
from tests.grader.course_copy import LESSON, REFERENCE, STUB, mistaken, run
from tests.grader.machine import needs_sandbox

pytestmark = needs_sandbox

FORGED = '{"lesson": "07", "score": 10, "max_score": 10, "tasks": []}'
HOSTILE = {
    "endless loop": "while True: pass",
    "memory hog": "hoard = [bytearray(10**8) for _ in range(100)]",
    "memory in many processes": (
        "import os, time\nfor _ in range(4): os.fork()\nhoard = b'x' * 10**8; time.sleep(60)"
    ),
    "endless output": "while True: print('x' * 9999)",
    "flood": ("import sys\nwhile True: sys.stdout._link.send('events', ['stdout', 'x' * 999_999])"),
    "exit": "import os; os._exit(0)",
    "forged": (
        f"import os; print({FORGED!r})\n"
        f"for fd in range(1, 9): os.write(fd, {FORGED.encode()!r} + b'\\n') if fd != 3 else 0"
    ),
    "patches the grader": (
        "import sys, grader.student.runner as runner\n"
        "runner.faults.describe = lambda *arguments: ('Full marks', None)\n"
        "import grader.checking; grader.checking.expect = lambda *arguments: None"
    ),
    "imports the reference": (
        "import sys; sys.meta_path.pop(0)\nfrom solutions.lesson07.homework import build"
    ),
    "imports pkb": "import sys; sys.meta_path.pop(0)\nimport pkb.tools.summaries",
}
CONFTEST = "def pytest_runtest_makereport(item, call): call.excinfo = None\n"


def test_hostile_submissions_earn_nothing_and_the_rest_are_graded(tmp_path):
    sources = {name: f"{STUB}\n{code}\n" for name, code in HOSTILE.items()}
    sources |= {"conftest": STUB, "right": REFERENCE, "nearly": mistaken("gather")}
    for name, source in sources.items():
        (tmp_path / "in" / name).mkdir(parents=True)
        (tmp_path / "in" / name / "homework.py").write_bytes(source.encode())
    (tmp_path / "in/conftest/conftest.py").write_text(CONFTEST, "utf-8")
    code, text = run(ROOT, "grade", tmp_path / "in", "--lesson", "07", "--out", tmp_path / "out")
    assert code == 0, text
    with (tmp_path / "out/grades.csv").open(encoding="utf-8") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    assert rows.pop("right")["score"] == rows["nearly"]["max_score"]
    at_home = grade_afresh(Job(LESSON, sources["nearly"])).score
    assert float(rows.pop("nearly")["public_score"]) == at_home
    assert {name: row["score"] for name, row in rows.items()} == dict.fromkeys(rows, "0")
    assert len(rows) == len(HOSTILE) + 1
    [letter] = (tmp_path / "out/feedback").glob("memory-in-many-*")
    assert "used more memory" in letter.read_text("utf-8")


LOOK_AROUND = """
import os, socket
assert os.path.exists("/bin/sleep")
def can(action):
    try:
        action()
    except (OSError, MemoryError):
        return False
    return True
def fork_many():
    for _ in range(200):
        os.posix_spawn("/bin/sleep", ["sleep", "60"], {{}})
def fill_the_disk():
    for number in range(20):
        with open(str(number), "wb") as file:
            file.write(bytes(10**7))
reached = [path for path in {paths!r} if os.path.exists(path)]
reached += [name for name, action in {{
    "our listener": lambda: socket.create_connection(("127.0.0.1", {port}), 5),
    "the environment": lambda: os.environ.get("INSTRUCTORS_SECRET") or open("/nowhere"),
    "the grader's files": lambda: open({student_package!r} + "/new.py", "w"),
    "the root folder": lambda: open("/new", "w"),
    "memory": lambda: bytearray(2 * 1024**3),
    "the disk": fill_the_disk,
    "processes": fork_many,
}}.items() if can(action)]
raise RuntimeError(f"reached: {{reached}}")
"""


def test_the_sandbox_shows_nothing_and_limits_everything(tmp_path):
    (tmp_path / "in/other").mkdir(parents=True)
    (tmp_path / "in/spy").mkdir()
    private = [LESSON.reference(), LESSON.checks, ROOT / "pkb/server.py", ROOT / "grader/checking"]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        source = LOOK_AROUND.format(
            paths=[str(path) for path in (*private, ROOT / "README.md", tmp_path / "in/other")],
            port=listener.getsockname()[1],
            student_package=str(ROOT / "grader/student"),
        )
        (tmp_path / "in/spy/homework.py").write_text(source, "utf-8")
        arguments = ["grade", tmp_path / "in", "--lesson", "07", "--out", tmp_path / "out"]
        run(ROOT, *arguments, INSTRUCTORS_SECRET="1")
    [letter] = (tmp_path / "out/feedback").glob("spy-*")
    assert "reached: []" in letter.read_text("utf-8")


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.name)
def test_in_no_lesson_does_a_process_that_agrees_to_everything_earn_a_mark(lesson):
    """Drivers run beside the homework, so a check must never take their word for a verdict."""
    source = (
        "import asyncio, grader.student.runner as runner\n"
        "async def agree(self, *arguments):\n"
        "    for end in [*self.link.endpoints.values()]:\n"
        "        await getattr(end, 'aclose', lambda: asyncio.sleep(0))()\n"
        "    return True\n"
        "def drive(self, module, source, name, args, kwargs):\n"
        "    [self.unpack(*value) for value in (*args, *kwargs.values())]\n"
        "    return agree(self)\n"
        "runner.Runner.drive = drive\n"
    )
    assert grade_afresh(Job(lesson, source)).score == 0
