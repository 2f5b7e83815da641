"""Each quick command of the course and of pkb, from its start to its exit, in a copy."""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.bench_notes import generate
from tests.grader.course_copy import copy_course, mistaken

# `python -m grader NAME` is all that `nox -s NAME` runs; nox's own share is the second row.
COMMANDS = """
    python -c "import mcp, pytest"
    nox
    grader progress
    grader lesson 07
    grader lesson 07 --hint
    grader lesson 07 --trace
    grader submit 07
    grader lesson 07 --reset
    grader lab 07
    grader lab --case resource-to-sampling --show-sequence
    grader demo
    grader diff 07
    grader handout handout{run}
    grader gradescope 07
    grader site
    grader new_lesson 9{run} Title
    pkb --help
    pkb config cursor --vault small
    pkb call --vault small search_notes query=bado
    pkb call --vault large search_notes query=bado
    pkb chat --vault small hello
    pkb chat --vault large hello
"""


def seconds(line, course):
    program, *arguments = shlex.split(line)
    module = [] if program == "python" else ["-m", program]
    environment = os.environ | {"PKB_HOME": str(course / "home"), "BROWSER": "echo"}
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, *module, *arguments],
        cwd=course,
        env=environment,
        input=b"",
        capture_output=True,
    )
    taken = time.perf_counter() - start
    assert done.returncode == 0 or b"Score: " in done.stdout, (line, done.stderr)
    return taken


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, choices=range(1, 10), default=5)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as scratch:
        course = copy_course(Path(scratch))
        (course / "lessons/lesson07/homework.py").write_bytes(mistaken("gather").encode())
        generate(course / "small", 100)
        generate(course / "large", 20_000)
        for line in map(str.strip, COMMANDS.strip().splitlines()):
            taken = statistics.median(seconds(line.format(run=run), course) for run in range(runs))
            print(f"{taken:5.2f} s  {line.format(run=0)}", flush=True)


if __name__ == "__main__":
    main()
