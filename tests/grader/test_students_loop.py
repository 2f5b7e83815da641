"""The student's commands, run as real processes in a copy of the course."""

import json
import subprocess
import zipfile

import psutil

from tests.grader.course_copy import COMMAND, REFERENCE, STUB, in_summarize_all, mistaken, run


def homework(course):
    return course / "lessons/lesson07/homework.py"


def write(course, source):
    homework(course).write_bytes(source.encode())


def test_only_full_marks_exit_with_0_and_json_has_its_fixed_shape(course):
    assert run(course, "lesson", "07", "--solution")[0] == 0
    (course / "mine.py").write_bytes(mistaken("gather").encode())
    code, _ = run(course, "lesson", "07", "--file", "mine.py", "--json", "out/result.json")
    result = json.loads((course / "out/result.json").read_bytes())
    assert (code, result["lesson"], result["score"], result["max_score"]) == (1, "07", 9.33, 10)
    [failed] = [c for task in result["tasks"] for c in task["checks"] if not c["passed"]]
    assert failed["name"] == "summarize_all asks for one summary at a time"
    assert "3 sampling requests were open at once" in failed["message"]


def test_an_unknown_task_lists_the_real_ones(course):
    code, text = run(course, "lesson", "07", "--task", "summarise")
    assert code == 1
    assert "summarize_all, write_note, short_circuit" in text


def test_each_hint_goes_one_further_for_the_first_failing_task(course):
    write(course, mistaken("cancel_not_handled"))
    first, second = (run(course, "lesson", "07", "--hint")[1] for _ in range(2))
    assert "Hint 1 of 3 for write_note" in first
    assert "Hint 2" not in first
    assert "Hint 2 of 3 for write_note" in second


def test_reset_keeps_every_copy_of_the_work(course):
    for work in ("# first try\n", "# second try\n"):
        write(course, work)
        assert run(course, "lesson", "07", "--reset")[0] == 0
    assert homework(course).read_text("utf-8") == STUB
    copies = sorted((course / ".course/lesson07").glob("homework-*.py"))
    assert [copy.read_text("utf-8") for copy in copies] == ["# first try\n", "# second try\n"]


def test_breakpoint_stops_in_the_students_code(course):
    write(course, in_summarize_all("breakpoint()"))
    code, text = run(course, "lesson", "07", "--task", "summarize_all", typed="p CAP * 111\nc\n")
    assert code == 0
    assert "(Pdb) 555" in text
    assert "summarize_all()" in text


def test_quitting_the_debugger_ends_the_run(course):
    write(course, in_summarize_all("breakpoint()"))
    code, text = run(course, "lesson", "07", typed="q\n")
    assert (code, text.count("(Pdb)"), "You quit the debugger" in text) == (1, 1, True), text


def test_trace_writes_the_failing_exchange(course):
    write(course, mistaken("always_asking"))
    _, text = run(course, "lesson", "07", "--task", "write_note", "--trace", BROWSER="echo")
    assert "write_note does not ask when it has a title" in text
    assert "elicitation/create" in (course / ".course/lesson07/trace.html").read_text("utf-8")


def test_watch_grades_each_save_with_nothing_left_from_the_last(course):
    leaves_state = "import json; assert not hasattr(json, 'stale'), 'STALE'\n"
    write(course, mistaken("gather") + "import json; json.stale = True\n")
    command = [*COMMAND, "lesson", "07", "--watch", "--task", "summarize_all"]
    with subprocess.Popen(command, cwd=course, stdout=subprocess.PIPE, encoding="utf-8") as watch:

        def next_verdict():
            lines = []
            while not (line := watch.stdout.readline()).startswith("Watching"):
                assert line, "".join(lines)
                lines.append(line)
            return "".join(lines)

        try:
            assert "Score: 3.33/4" in next_verdict()
            (course / "draft").write_bytes((REFERENCE + leaves_state).encode())
            (course / "draft").replace(homework(course))  # As vim saves.
            verdict = next_verdict()
        finally:
            for process in [*psutil.Process(watch.pid).children(recursive=True), watch]:
                process.kill()
    assert "3.33/4 → 4/4" in verdict
    assert "now passes: summarize_all asks for one summary at a time" in verdict


def test_progress_follows_the_file_and_names_the_next_step(course):
    write(course, mistaken("gather"))
    assert "9.33/10" in run(course, "progress")[1]
    write(course, REFERENCE)
    _, text = run(course, "progress")
    assert " 10/10" in text
    assert "Run: nox -s lesson01" in text


def test_submit_packs_the_started_lessons_and_scores_the_archive(course):
    assert "still the stub" in run(course, "submit")[1]
    write(course, mistaken("gather"))
    code, text = run(course, "submit")
    assert code == 0
    assert "lessons/lesson07/homework.py  scores 9.33/10" in text
    with zipfile.ZipFile(course / "submission.zip") as archive:
        assert archive.namelist() == ["lessons/lesson07/homework.py"]


def test_diff_shows_the_answers_and_nothing_else(course):
    write(course, "# The student's edits do not matter.\n")
    _, text = run(course, "diff", "07")
    added = [line for line in text.splitlines()[2:] if line.startswith("+")]
    assert len(added) == 12
    assert "import" not in text
    assert "+        if len(body) < MIN_LENGTH:" in added


def test_diff_compares_a_submission_and_keeps_its_text_as_text(course):
    (course / "theirs.py").write_bytes(in_summarize_all("# <script>alert(1)</script>").encode())
    assert "-        # <script>" in run(course, "diff", "07", "theirs.py")[1]
    run(course, "diff", "07", "theirs.py", "--html", "diff.html")
    page = (course / "diff.html").read_text("utf-8")
    assert "&lt;script&gt;alert" in page
    assert "<script>" not in page
