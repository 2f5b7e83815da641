from pathlib import Path
from typing import get_args

import pytest
from anthropic.types import Model as AnthropicModel
from openai.types import ChatModel

from pkb.models.catalogue import load_catalogue, models_for
from pkb.models.errors import ConfigurationError

OWN = Path(__file__).with_name("own_catalogue.toml")


def ids(catalogue, strategy):
    return [model.id for model in models_for(catalogue, strategy)]


def test_the_built_in_ids_are_known_to_the_providers_sdks():
    catalogue = load_catalogue()
    assert set(ids(catalogue, "openai")) <= set(get_args(ChatModel))
    assert set(ids(catalogue, "anthropic")) <= set(get_args(get_args(AnthropicModel)[0]))


def test_your_own_file_replaces_only_the_strategies_in_it():
    catalogue = load_catalogue(OWN)
    assert ids(catalogue, "local") == ["llama3.2:3b", "qwen3:14b"]
    assert ids(catalogue, "openai") == ids(load_catalogue(), "openai")


def test_a_named_model_need_not_be_listed():
    listed, unlisted = models_for(load_catalogue(OWN), "local", ["llama3.2:3b", "new"])
    assert listed.context_window == 8192
    assert (unlisted.name, unlisted.context_window, unlisted.cost) == ("local/new", None, 1)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    saved = tmp_path / "models.toml"
    text = OWN.read_text(encoding="utf-8").replace('thinking = "optional"', 'Thinking = "Optional"')
    saved.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert load_catalogue(saved) == load_catalogue(OWN)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"[local.a]\nspeed = 7", r'\[local."a"\], speed: .* less than or equal to 1'),
        (b"[local.a]\nsped = 1", "sped: No such field. Use one of: speed"),
        (b"[local.llama3.2]\nspeed = 1", "quotes included"),
        (b"[local]\nspeed = 1", "begin each model with"),
        (b"[[local]]\nid = 'a'", "begin each model with"),
        (b"[local.a]\nspeed = 0,5", "line 2"),
        (b"[local.a]\n[local.a]", "twice"),
        (b"version = 2", "version = 1"),
        ("[local.a]".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_fault_is_named(tmp_path, content, words):
    path = tmp_path / "models.toml"
    path.write_bytes(content)
    with pytest.raises(ConfigurationError, match=words):
        load_catalogue(path)
