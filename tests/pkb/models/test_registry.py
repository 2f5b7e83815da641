import dataclasses
import sys

import pytest
from mcp import MCPError

from pkb.commands.model_options import ModelOptions, model_from
from pkb.models.catalogue import Model
from pkb.models.errors import ConfigurationError
from pkb.models.registry import Registry
from pkb.models.router import Router
from tests.pkb.models.plug_in import PARROT
from tests.pkb.models.provider import request

URL = "http://127.0.0.1:1"  # Only ever validated.


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """What pip leaves behind for a package with three entry points."""
    folder = tmp_path / "birds-1.0.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text("Name: birds\nVersion: 1.0\n", encoding="utf-8")
    (folder / "entry_points.txt").write_text(
        "[pkb.strategies]\nparrot = tests.pkb.models.plug_in:PARROT\ndodo = extinct:DODO\n"
        "cuckoo = tests.pkb.models.plug_in:repeat\n",
        encoding="utf-8",
    )
    monkeypatch.syspath_prepend(tmp_path)


def test_the_built_in_strategies():
    assert Registry().names() == ["stub", "local", "openai", "openrouter", "anthropic"]


def test_a_registry_without_them():
    # --8<-- [start:registry]
    registry = Registry(built_in=False, plug_ins=False)
    registry.register(PARROT)
    assert registry.names() == ["parrot"]
    strategy = registry.create("parrot", {"times": "2"})
    assert strategy.settings.times == 2
    # --8<-- [end:registry]
    with pytest.raises(ConfigurationError, match="already a strategy parrot"):
        registry.register(PARROT)


async def test_a_plug_in_is_found_and_used(installed):
    model = model_from(ModelOptions(("parrot",), settings=("times=2",)))
    assert (await model(request("Hi."))).content.text == "Hi. Hi."


@pytest.mark.parametrize(
    ("name", "config", "words"),
    [
        ("gemini", {}, "Choose one of: stub, .*parrot"),
        ("dodo", {}, "plug-in dodo .* did not load"),
        ("cuckoo", {}, "must be a Definition"),
        ("parrot", {}, "times is missing. Give it with --set times=VALUE"),
        ("parrot", {"times": "often"}, "times is not valid.*integer"),
        ("parrot", {"times": 1, "loud": 1}, "no setting loud. Its settings: times"),
        ("local", {}, "base_url is missing. Give it with --base-url"),
        ("local", {"base_url": "localhost:8080"}, "base_url is not valid"),
        ("local", {"base_url": "http://me:hunter2@127.0.0.1:1"}, "no password"),
        ("local", {"base_url": URL, "api_key": "hunter2\nx"}, "one line of ASCII"),
        ("openai", {"base_url": URL}, "api_key is missing.* OPENAI_API_KEY"),
        ("openrouter", {"base_url": URL}, "api_key is missing.* OPENROUTER_API_KEY"),
        ("anthropic", {"base_url": URL}, "api_key is missing.* ANTHROPIC_API_KEY"),
    ],
)
def test_a_fault_is_named_without_its_value(installed, name, config, words):
    with pytest.raises(ConfigurationError, match=words) as caught:
        Registry().create(name, config)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("name", ["openai", "anthropic"])
def test_a_key_goes_to_the_address_that_was_set_beside_it(name, monkeypatch):
    monkeypatch.setenv(f"{name.upper()}_API_KEY", " a-key\n")
    monkeypatch.setenv(f"{name.upper()}_BASE_URL", f"{URL}/gateway")
    settings = Registry().create(name).settings
    assert str(settings.base_url) == f"{URL}/gateway"
    assert settings.api_key.get_secret_value() == "a-key"
    assert "a-key" not in repr(settings)


def test_a_missing_sdk_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(ConfigurationError, match="pip install openai") as refusal:
        Registry().create("local", {"base_url": URL})
    assert sys.executable in str(refusal.value)


@pytest.mark.parametrize(
    ("host", "paid"),
    [("127.0.0.1", False), ("localhost", False), ("[::1]", False), ("models.example", True)],
)
def test_local_counts_as_free_only_on_this_machine(host, paid):
    assert Registry().create("local", {"base_url": f"http://{host}/v1"}).settings.paid is paid


async def test_a_strategy_that_crashes_is_a_failed_execution():
    async def crash(settings, model, request):
        raise KeyError("seed")

    strategy = dataclasses.replace(PARROT, complete=crash).configure({"times": 1})
    router = Router([strategy], [Model(strategy="parrot", id="polly")])
    with pytest.raises(MCPError, match=r"parrot/polly failed\. KeyError") as caught:
        await router.create_message(request())
    assert caught.value.code == -32009
