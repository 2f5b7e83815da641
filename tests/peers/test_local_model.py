"""A real summary from a real model, through both SDKs. So small a model is judged by topic only."""

import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters

from pkb.commands.model_options import ModelOptions, model_from
from pkb.host.wire import HANDSHAKE, MODES, STATELESS
from tests.peers.local_model import NAME, llama_server
from tests.peers.programs import run
from tests.pkb.models.fixtures import no_real_keys  # noqa: F401
from tests.pkb.models.provider import request

pytestmark = pytest.mark.timeout(900)  # The first run downloads the model.

NOTE = (
    "Tomatoes need six hours of sun a day and steady watering. Stake tomato plants early, "
    "pinch out their side shoots, and feed them weekly once the first fruit has set."
)
PATHS = {"local": "/v1", "anthropic": ""}  # llama.cpp speaks both APIs.


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    with llama_server(tmp_path_factory.mktemp("llama") / "server.log") as url:
        yield url


@pytest.fixture
def vault(tmp_path, monkeypatch):
    monkeypatch.setenv("PKB_HOME", str(tmp_path / "home"))
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/garden.md").write_text(NOTE, encoding="utf-8")
    return tmp_path / "notes"


@pytest.fixture(autouse=True)
def a_key_for_llama(no_real_keys, monkeypatch):  # noqa: F811
    monkeypatch.setenv("ANTHROPIC_API_KEY", "llama.cpp-takes-any-key")


def assert_is_about_the_note(summary):
    topics = ["tomato", "sun", "water", "stake", "shoot", "feed", "fruit"]
    assert sum(topic in summary.lower() for topic in topics) >= 2, summary
    assert len(summary.split()) > 5


@pytest.mark.parametrize(("strategy", "era"), [("local", STATELESS), ("anthropic", HANDSHAKE)])
def test_the_host_gets_a_summary(llama, vault, strategy, era):
    call = [sys.executable, "-m", "pkb", "call", "--vault", vault, "summarize", "note_id=garden"]
    model = ["--strategy", strategy, "--model", NAME, "--base-url", llama + PATHS[strategy]]
    assert_is_about_the_note(run(*call, *model, "--era", era, "--yes"))


@pytest.mark.parametrize("era", MODES)
async def test_the_server_gets_one_for_a_client_without_sampling(llama, vault, era):
    serve = ["-m", "pkb", "serve", "--vault", str(vault), "--strategy", "local"]
    server = StdioServerParameters(
        command=sys.executable,
        args=[*serve, "--base-url", f"{llama}/v1"],
        env={"PKB_HOME": str(vault.parent / "home")},
    )
    async with Client(server, mode=MODES[era]) as client:
        result = await client.call_tool("summarize", {"note_id": "garden"})
    assert not result.is_error
    assert_is_about_the_note(result.content[0].text)


@pytest.mark.parametrize("strategy", PATHS)
async def test_limits_and_the_model_really_used(llama, strategy):
    options = ModelOptions((strategy,), ("any-name",), (llama + PATHS[strategy],))
    model = model_from(options)

    cut = await model(request("Tell me a long story.", maxTokens=4))
    assert (cut.stop_reason, cut.model) == ("maxTokens", NAME)

    stopped = await model(request("Tell me a long story.", stopSequences=[" the"]))
    assert " the" not in stopped.content.text
    assert stopped.stop_reason == {"local": "endTurn", "anthropic": "stopSequence"}[strategy]

    with pytest.raises(MCPError, match="context size") as caught:
        await model(request("far too long " * 2000))
    assert caught.value.code == -32009
