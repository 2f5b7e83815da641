"""Other people's clients against pkb: over stdio, and over HTTP with OAuth and two workers."""

import json
import sys
from pathlib import Path

import pytest

from tests.peers.programs import run
from tests.pkb.web.messages import HANDSHAKE, STATELESS, SUMMARY
from tests.pkb.web.serving import environment, serving

HERE = Path(__file__).parent
CALLS = [
    ("summarize", {"note_id": "garden/tomatoes"}),
    ("summarize", {"note_id": "garden/tiny"}),
    ("summarize", {"note_id": "missing"}),
    ("summarize_all", {"folder": "garden"}),
    ("summarize_all", {}),
    ("summarize_and_save", {"note_id": "garden/tomatoes"}),
    ("search_notes", {"query": "basil"}),
    ("read_note", {"note_id": "missing"}),
]


@pytest.fixture(scope="module")
def pkb(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served"), "--workers", "2") as served:
        yield served


def stdio_command(pkb):
    return [sys.executable, "-m", "pkb", "serve", "--vault", str(pkb.vault)]


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize(
    ("client", "era"),
    [("auto", STATELESS), ("legacy", HANDSHAKE), ("1.x", None), ("python", HANDSHAKE)],
    ids=["typescript-2-stateless", "typescript-2-handshake", "typescript-1", "python-1"],
)
def test_an_official_client_samples_answers_forms_and_reads(
    pkb, request, tmp_path, client, era, transport
):
    title = f"by-{client.replace('.', '')}-{transport}"
    job = {"client": client, "calls": CALLS, "summary": SUMMARY, "title": title}
    job["uri"] = f"note:///{title}"
    if transport == "http":
        job |= {"url": pkb.url, "token": pkb.token()}
        job["calls"] = [*CALLS, ("export_notes", {"folder": "garden"})]
    else:
        job["command"] = stdio_command(pkb)
    if client == "python":
        program = [request.getfixturevalue("python_with_mcp_1"), HERE / "python_client.py"]
    else:
        request.getfixturevalue("node_modules")
        program = [request.getfixturevalue("node"), HERE / "typescript_client.mjs"]

    seen = json.loads(run(*program, json.dumps(job), env=environment(tmp_path)))

    long, short, unknown, several, capped, saved, found, missing, *export = seen["results"]
    assert seen.get("era") == era  # The 1.x client does not say.
    assert long == {"asked": ["sample"], "failed": False, "text": SUMMARY}
    assert (short["asked"], "too short" in short["text"]) == ([], True)
    assert unknown == capped == {"asked": [], "code": -32602}
    assert several["asked"] == ["sample"]
    assert json.loads(several["text"])["garden/tomatoes"] == SUMMARY
    assert saved == {"asked": ["sample", "form"], "failed": False, "text": f"saved: {title}"}
    assert "garden/tomatoes" in found["text"]
    assert missing["failed"]
    assert [json.loads(each["text"])["notes"] for each in export] == [2] * (transport == "http")
    assert SUMMARY in seen["resource"]


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("era", ["modern", "legacy"])
def test_the_inspector_lists_and_calls(pkb, npm_command, tmp_path, era, transport):
    if transport == "http":
        entry = {
            "type": "http",
            "url": pkb.url,
            "headers": {"Authorization": f"Bearer {pkb.token()}"},
        }
    else:
        command, *args = stdio_command(pkb)
        entry = {"command": command, "args": args, "env": {"PKB_HOME": str(tmp_path)}}
    config = tmp_path / "servers.json"
    config.write_text(json.dumps({"mcpServers": {"pkb": entry}}), encoding="utf-8")
    home = environment(tmp_path, HOME=str(tmp_path), USERPROFILE=str(tmp_path))

    def inspect(*arguments):
        inspector = [*npm_command("@modelcontextprotocol/inspector", "mcp-inspector"), "--cli"]
        target = ["--config", config, "--server", "pkb", "--protocol-era", era]
        printed = run(*inspector, *target, "--format", "json", *arguments, env=home)
        return json.loads(printed)["result"]

    tools = {tool["name"] for tool in inspect("--method", "tools/list", "--strict")["tools"]}
    assert "search_notes" in tools
    assert ("export_notes" in tools) == (transport == "http")
    read = ["--tool-name", "read_note", "--tool-arg", "note_id=garden/tiny"]
    assert inspect("--method", "tools/call", *read)["structuredContent"]["text"] == "Sow in May."
