"""How long a student waits, against `python -c "import mcp, pytest"` in the same run."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from grader.course import ROOT, find_lesson, numbers

FLOOR = [sys.executable, "-c", "import mcp, pytest"]
NOX = [sys.executable, "-m", "nox"]


def seconds(command):
    start = time.perf_counter()
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    return time.perf_counter() - start


def graded(number):
    return seconds([*NOX, "-s", f"lesson{number}", "--", "--solution"])


def watching(runs):
    """Yield the time from each save to its verdict."""
    source = find_lesson("07").reference().read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "homework.py")
        file.write_bytes(source)
        command = [*NOX, "-s", "lesson07", "--", "--watch", "--file", file]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        with subprocess.Popen(command, cwd=ROOT, **pipes) as watch:
            try:
                verdicts = (line for line in watch.stdout if line.startswith("Score"))
                next(verdicts)
                for run in range(runs):
                    time.sleep(0.5)
                    start = time.perf_counter()
                    file.write_bytes(source + f"# {run}\n".encode())
                    assert "10/10" in next(verdicts)
                    yield time.perf_counter() - start
            finally:
                for process in [*psutil.Process(watch.pid).children(recursive=True), watch]:
                    process.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9)
    runs = parser.parse_args().runs
    graded("07")
    # Interleaved, so that a change in the machine's load falls on all three alike.
    rounds = [(saved, seconds(FLOOR), graded("07")) for saved in watching(runs)]
    watch, floor, cold = map(statistics.median, zip(*rounds, strict=True))
    print(f"import mcp, pytest               {floor:5.2f} s")
    print(f"nox -s lesson07 -- --solution    {cold:5.2f} s  {cold / floor:.2f}x  (at most 1.7)")
    print(f"--watch, from save to verdict    {watch:5.2f} s  {watch / floor:.2f}x  (at most 0.6)")
    print("\nEach lesson against lesson 07 (at most 2, unless it starts real servers)")
    for number in numbers():
        taken = statistics.median(graded(number) for _ in range(3))
        print(f"lesson{number}  {taken:5.2f} s  {taken / cold:.2f}x", flush=True)


if __name__ == "__main__":
    main()
