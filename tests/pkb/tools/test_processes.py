"""Real `pkb serve` processes, started from the snippet that `pkb config` prints."""

import json

import anyio
import pytest
from click.testing import CliRunner
from mcp import Client, StdioServerParameters

from pkb.cli import main
from pkb.notes.home import cache_folder, data_folder
from tests.pkb.notes.folders import fill
from tests.pkb.tools.scripted import data_of


def snippet(*arguments):
    result = CliRunner().invoke(main, ["config", *map(str, arguments)], catch_exceptions=False)
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("host", "key"),
    [
        ("claude-desktop", "mcpServers"),
        ("claude-code", "mcpServers"),
        ("vscode", "servers"),
        ("cursor", "mcpServers"),
    ],
)
def test_config_names_the_folder_by_its_whole_path(tmp_path, monkeypatch, host, key):
    monkeypatch.chdir(tmp_path)
    arguments = snippet(host, "--read-only")[key]["pkb"]["args"]
    assert arguments[-3:] == ["--vault", str(tmp_path.resolve()), "--read-only"]


def test_a_path_may_begin_with_a_tilde(tmp_path, monkeypatch):
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setenv("PKB_HOME", "~/pkb")
    arguments = snippet("cursor", "--vault", "~")["mcpServers"]["pkb"]["args"]
    assert arguments[-1] == str(tmp_path.resolve())
    assert cache_folder() == data_folder() == tmp_path / "pkb"


async def test_fifty_parallel_appends_from_two_servers_keep_all_fifty(root, pkb_home):
    fill(root, {"log": ""})
    settings = snippet("claude-desktop", "--vault", root)["mcpServers"]["pkb"]
    server = StdioServerParameters(**settings, env={"PKB_HOME": str(pkb_home)}, cwd=root)

    async def append(client, number):
        await data_of(client, "append_note", note_id="log", text=f"line{number}")

    async with Client(server, mode="legacy") as one, Client(server) as other:
        async with anyio.create_task_group() as calls:
            for number in range(50):
                calls.start_soon(append, (one, other)[number % 2], number)
        await append(one, 50)
        assert (await data_of(one, "search_notes", query="line49 line50"))["hits"]
    lines = (root / "log.md").read_text(encoding="utf-8").split()
    assert sorted(lines) == sorted(f"line{number}" for number in range(51))
