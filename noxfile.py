"""Every command of the course. Each runs in one shared environment, made on first use."""

import hashlib
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nox

ROOT = Path(__file__).resolve().parent
PINS = ROOT / "requirements.txt"
ENVIRONMENT = ROOT / ".nox" / "course"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LESSONS = sorted(path.parent.name for path in ROOT.glob("lessons/lesson*/lesson.toml"))

# Each of these is the module of the same name in grader/commands/.
COMMANDS = {
    "progress": "Show your marks in every lesson, and the next step.",
    "lab": "Run a lesson's lab, or a recorded case.",
    "demo": "Watch the finished server work on sample notes.",
    "submit": "Pack your homework to hand it in.",
    "diff": "Compare the stub, or a submission, with the reference.",
    "grade": "Grade a class.",
    "handout": "Write a copy of the course without the answers.",
    "gradescope": "Build the autograder zip for Gradescope.",
    "new_lesson": "Scaffold a lesson.",
    "site": "Build the site into site/.",
    "serve": "Read the site in your browser.",
    "tests": "Run the project's own tests.",
    "lint": "Check style, types and import directions.",
    "authoring": "Check that every lesson is whole, or regenerate the stubs.",
    "record": "Record the traces and lab output that the site shows.",
    "mutants": "Count the faults in the references that the checks catch.",
    "peers": "Test against other people's clients, servers and a browser.",
    "bench": "Run the benchmarks.",
}

nox.options.default_venv_backend = "none"
# uv is optional, but nox reports its absence at every run, and that reads as a fault.
logging.getLogger("nox").addFilter(lambda record: "uv binary not found" not in record.getMessage())


def prepare(session: nox.Session) -> None:
    """Make the environment, unless it was made here from these pins."""
    stamp = ENVIRONMENT / "pins.sha256"
    pins = hashlib.sha256(PINS.read_bytes() + os.fsencode(ROOT)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == pins:
        return
    if sys.version_info < (3, 11):  # noqa: UP036 (nox itself runs on older ones)
        session.error("The course needs Python 3.11 or later. Install nox with a newer Python.")
    session.log("Setting up the course. This needs the network, once, for a minute or two.")
    session.run(sys.executable, "-m", "virtualenv", "--quiet", "--clear", ENVIRONMENT, log=False)
    if uv := shutil.which("uv"):
        install = [uv, "pip", "install", "--python", str(PYTHON), "--compile-bytecode"]
    else:
        install = [str(PYTHON), "-m", "pip", "install"]
    for what in (["--requirement", str(PINS)], ["--no-build-isolation", "--editable", str(ROOT)]):
        session.run(*install, "--no-deps", *what, silent=True, log=False)
    # Python would do this by itself, but not where PYTHONDONTWRITEBYTECODE is set.
    session.run(PYTHON, "-m", "compileall", "-q", "pkb", "grader", silent=True, log=False)
    stamp.write_text(pins)


def add_session(name: str, description: str, *command: str) -> None:
    def run(session: nox.Session) -> None:
        prepare(session)
        # Not session.run: its report of a failed command would bury the feedback.
        process = subprocess.Popen(
            [PYTHON, "-X", "utf8", "-m", "grader", *command, *session.posargs]
        )
        while process.returncode is None:
            try:
                process.wait()
            except KeyboardInterrupt:
                continue  # The command got the same Ctrl+C; let it tidy up.
        if process.returncode:
            sys.exit(process.returncode)

    run.__doc__ = description
    nox.session(name=name, default=False)(run)


@nox.session
def welcome(session: nox.Session) -> None:
    """Say what to do next."""
    print(
        "\nWelcome. In this course you build an MCP server for your notes, a lesson at a time.\n\n"
        "  nox -s serve       read the lessons in your browser\n"
        f"  nox -s {LESSONS[0]}    grade your first homework, and learn where to begin\n"
        "  nox -s progress    see your marks and the next step\n"
        "  nox -s demo        watch the finished server at work\n"
        "  nox --list         list every command\n\n"
        "The first of these that you run sets everything up. No key is needed.\n"
    )


for lesson in LESSONS:
    add_session(lesson, f"Grade lessons/{lesson}/homework.py.", "lesson", lesson)

for name, description in COMMANDS.items():
    add_session(name, description, name)
