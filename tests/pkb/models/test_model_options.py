import click
import pytest
from mcp import Client

from pkb.commands.model_options import ModelOptions, model_from, router_from
from pkb.host.wire import MODES
from pkb.notes.vault import Vault
from pkb.server import build
from tests.pkb.models.provider import request

BOTH = ("openai", "anthropic")


def test_no_strategy_means_no_model_even_with_keys_at_hand(provider):
    assert model_from(ModelOptions()) is None


async def test_the_hosts_default_is_a_stub_that_says_so():
    reply = await router_from(ModelOptions()).create_message(request())
    assert "no model was called" in reply.content.text
    assert reply.model == "stub"


def test_a_named_model_is_not_overruled_by_the_server(provider):
    asked = request(modelPreferences={"hints": [{"name": "astra"}], "intelligencePriority": 1})
    assert provider.router("openai").choose(asked).model.id == "gpt-6.3-astra"
    assert provider.router("openai", model="gpt-6-luna").choose(asked).model.id == "gpt-6-luna"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (ModelOptions(models=("gpt-6-luna",)), "need --strategy"),
        (ModelOptions(BOTH, base_urls=("http://127.0.0.1:1",)), "--base-url openai="),
        (ModelOptions(BOTH, models=("opnai=gpt",)), "--model openai="),
        (ModelOptions(("stub",), settings=("timeout",)), "FIELD=VALUE"),
        (ModelOptions(("stub",), base_urls=("http://127.0.0.1:1",)), "no setting base_url"),
    ],
)
def test_unclear_options_are_refused(options, words):
    with pytest.raises(click.UsageError, match=words):
        model_from(options)


@pytest.mark.parametrize("era", MODES)
async def test_the_server_calls_the_model_once_when_its_client_cannot(provider, tmp_path, era):
    (tmp_path / "long.md").write_text("Tomatoes need sun. " * 10, encoding="utf-8")
    model = model_from(ModelOptions(("local",), base_urls=(provider.url,)))
    async with Client(build(Vault(tmp_path), model=model), mode=MODES[era]) as client:
        result = await client.call_tool("summarize", {"note_id": "long"})
    assert result.content[0].text == "Hello."
    assert len(provider.bodies) == 1
    assert "Tomatoes need sun." in provider.bodies[0]["messages"][-1]["content"]
