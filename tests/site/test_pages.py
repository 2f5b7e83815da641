"""What the general pages quote is what the SDK and the grader really say."""

import html
import importlib
import re
from pathlib import Path

import pytest

from grader import course, feedback
from grader.course import ROOT, read_text
from grader.grading import grade_afresh
from grader.job import Job
from grader.mistakes import mistakes, with_mistake
from lessons.guide.ported import main as run_ported
from pkb.host.wire import MODES

MESSAGES = re.findall(r"^### `(.*)`$", read_text(ROOT / "lessons/guide/troubleshooting.md"), re.M)

# Said by a shell, pip, argparse, anyio or pydantic, or put together as the program runs.
FROM_ELSEWHERE = {
    "nox: command not found",
    "externally-managed-environment",
    "unrecognized arguments",
    "unhandled errors in a TaskGroup",
    "validation error for",
    "This client does not support sampling",
    "This client does not support elicitation",
}
OLD_CODE = {
    "cannot import name 'McpError'": "from mcp import McpError",
    "missing 1 required positional argument: 'message'": "MCPError(ErrorData(code=1, message=''))",
    "object has no attribute 'isError'": "CallToolResult(content=[]).isError",
}


@pytest.mark.parametrize("mode", MODES.values())
async def test_the_ported_server_works_in_both_eras(mode, capsys):
    await run_ported(mode)
    assert capsys.readouterr().out == "False {'result': 'Cooler water, better tea'}\n"


@pytest.mark.parametrize("message", OLD_CODE)
def test_old_code_fails_as_troubleshooting_says(message):
    assert message in MESSAGES
    with pytest.raises((ImportError, TypeError, AttributeError), match=message):
        exec(f"from mcp import MCPError\nfrom mcp.types import *\n{OLD_CODE[message]}", {})


def test_every_other_message_in_troubleshooting_is_still_in_the_code():
    folders = [ROOT / "pkb", ROOT / "grader", Path(importlib.import_module("mcp").__path__[0])]
    files = [ROOT / "noxfile.py", *(path for each in folders for path in each.rglob("*.py"))]
    # Join the strings that run over several lines.
    code = re.sub(r'"\n\s*f?"', "", "".join(map(read_text, files)))
    quoted = set(MESSAGES) - FROM_ELSEWHERE - set(OLD_CODE)
    assert len(quoted) > 10
    assert not {message for message in quoted if message not in code}


@pytest.mark.parametrize(
    ("page", "block"),
    [
        ("lessons/index.md", r"<pre>.*?\n(.*)</pre>"),
        ("lessons/guide/students.md", r"```text\n(.*?)```"),
        ("README.md", r"```text\n.*?\n(.*?)```"),
    ],
)
def test_the_feedback_that_a_page_shows_is_the_graders(page, block):
    lesson = course.find_lesson("07")
    [gather] = [mistake for mistake in mistakes(lesson) if mistake.id == "gather"]
    result = grade_afresh(Job(lesson, with_mistake(lesson, gather), task="summarize_all"))
    said = " ".join(feedback.without_colour(lesson, result, "homework.py").split())

    shown = re.search(block, read_text(ROOT / page), re.DOTALL)[1]
    for line in html.unescape(re.sub(r"<.*?>", "", shown)).splitlines():
        assert " ".join(re.sub(r"\S*homework.py:\d+", "", line).split()) in said
