"""Grade a class of different lesson 07 submissions in the sandbox, on two cores."""

import argparse
import csv
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from grader.course import ROOT, find_lesson, read_text
from grader.mistakes import mistakes, with_mistake
from tests.benchmarks.bench_grading import FLOOR, NOX, seconds


def make_class(folder, size):
    """Half are right, which is the most work to grade, and half have a known mistake."""
    lesson = find_lesson("07")
    right = [lesson.reference(), *sorted(lesson.solutions.glob("other_answers/*.py"))]
    kinds = [*map(read_text, right)], [with_mistake(lesson, m) for m in mistakes(lesson)]
    for number in range(size):
        sources = kinds[number % 2]
        (folder / f"student{number}").mkdir(parents=True)
        source = f"{sources[number // 2 % len(sources)]}# {number}\n"
        (folder / f"student{number}" / "homework.py").write_bytes(source.encode())


def grade_class(size):
    """The wall time, and the peak memory of all the processes together."""
    with tempfile.TemporaryDirectory() as scratch:
        submissions, out = Path(scratch, "in"), Path(scratch, "out")
        make_class(submissions, size)
        options = [submissions, "--lesson", "07", "--out", out, "--jobs", "2"]
        start, peak = time.perf_counter(), 0
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        grading = psutil.Popen([*NOX, "-s", "grade", "--", *options], cwd=ROOT, **quiet)
        while grading.poll() is None:
            with suppress(psutil.Error):
                family = grading.children(recursive=True)
                peak = max(peak, sum(process.memory_info().rss for process in family))
            time.sleep(0.25)
        taken = time.perf_counter() - start
        with (out / "grades.csv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        assert [row["status"] for row in rows] == ["graded"] * size
        assert sum(row["score"] == row["max_score"] for row in rows) == (size + 1) // 2
        return taken, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[200], help="try: 200 2000")
    sizes = parser.parse_args().sizes
    floor = statistics.median(seconds(FLOOR) for _ in range(7))
    print(f"import mcp, pytest: {floor:.2f} s")
    for size in sizes:
        taken, peak = grade_class(size)
        each = f"{taken / size:.2f} s each, {taken / size / floor:.2f}x (at most 1.0)"
        print(f"{size} submissions: {taken:.0f} s, {each}, {peak / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
