"""`nox -s lab`, `demo` and `serve`, as a person runs them."""

import json
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from grader.commands import lab, serve
from grader.course import ROOT
from grader.labs.samples import NOTES
from pkb.host.wire import HANDSHAKE, STATELESS

pytest.importorskip("pkb.server", reason="a handout has no finished server")


def run(*arguments):
    return CliRunner().invoke(lab.command, arguments, catch_exceptions=False)


def methods(case, tmp_path):
    assert run("--case", case, "--json", str(tmp_path / "trace.json")).exit_code == 0
    traces = json.loads((tmp_path / "trace.json").read_text(encoding="utf-8"))
    return {
        era: [f"{f['sender']} {f['message'].get('method', 'replies')}" for f in frames]
        for era, frames in traces.items()
    }


def test_resource_to_sampling_goes_step_for_step(tmp_path):
    assert methods("resource-to-sampling", tmp_path)[HANDSHAKE] == [
        "client initialize",
        "server replies",
        "client notifications/initialized",
        "client resources/list",
        "server replies",
        "client resources/read",
        "server replies",
        "client tools/call",
        "server sampling/createMessage",
        "client replies",
        "server replies",
    ]


def test_a_stateless_server_never_hears_of_a_refusal(tmp_path):
    steps = methods("sampling-refused", tmp_path)
    assert steps[HANDSHAKE][-2:] == ["client replies", "server replies"]
    assert steps[STATELESS][2:] == ["client tools/call", "server replies"]


def test_one_era_with_its_diagram():
    output = run("7", "--era", "stateless", "--show-sequence").output
    assert "input_required: sampling/createMessage" in output
    assert HANDSHAKE not in output


def test_with_no_name_it_lists_the_labs():
    output = run().output
    assert "nox -s lab -- 07\n" in output
    assert "nox -s lab -- --case sampling-refused\n" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["99"], "Choose from: 01"),
        (["--case", "nothing"], "resource-to-sampling"),
        (["07", "--case", "two-models"], "not both"),
        (["07", "--live"], "without --live"),
        (["07", "--json", str(Path("no", "such", "folder.json"))], "No such file"),
    ],
)
def test_a_wrong_argument_is_named(arguments, message):
    result = run(*arguments)
    assert result.exit_code != 0
    assert message in result.output


def test_a_fault_in_a_changed_lab_is_one_line(monkeypatch):
    monkeypatch.setattr("lessons.lesson07.lab.print", lambda *text: 1 / 0, raising=False)
    result = run("07")
    assert result.exit_code == 1
    assert re.search(r"Error: lessons/lesson07/lab.py:\d+: ZeroDivisionError", result.output)


def test_serve_names_a_port_that_is_taken():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(serve.command, ["--port", port, "--no-open"])
    assert result.exit_code == 1
    assert f"Cannot use port {port}" in result.output


@pytest.mark.parametrize("era", [HANDSHAKE, STATELESS])
def test_the_demo_shows_each_promise_and_leaves_the_samples_alone(era):
    before = {path: path.read_bytes() for path in NOTES.rglob("*.md")}
    command = [sys.executable, "-X", "utf8", "-m", "grader", "demo", "--era", era]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    assert max(map(len, done.stdout.splitlines())) < 80
    story = " ".join(done.stdout.split())
    for shown in [
        f"connects, speaking {era}",
        "(Note too short to summarize.) rounds: 1 · samples: 0",
        "rounds: 1 · samples: 1 · wrote Bread, handshake.md",
        "rounds: 3 · samples: 1 · wrote Bread, stateless.md",
        "write cancelled by user",
        "exists already. Pick another title",
        "'../x' cannot be a title",
        "does not support sampling",
        "does not support elicitation",
        "User rejected sampling request",
        "replied with image",
        "reply was empty",
        "does not fit the form",
    ]:
        assert shown in story
    assert set(re.findall(r"disk: has (.*?) new so far", story)) == {"nothing"}
    assert "wrote ../" not in story
    assert "wrote Shopping.md" not in story
    assert {path: path.read_bytes() for path in NOTES.rglob("*.md")} == before
