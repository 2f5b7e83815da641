"""Our host against a server that we did not write: the MCP project's own demonstration."""

import gzip
import json
import subprocess
import sys

import pytest

from pkb.commands.model_options import ModelOptions, router_from
from pkb.host.budget import Budget
from pkb.host.connection import Connection
from pkb.host.process import child_process
from pkb.host.sampling import Sampler
from tests.pkb.host.person import Person
from tests.pkb.models.fixtures import no_real_keys, provider  # noqa: F401
from tests.pkb.models.provider import KEYS, completion, tool_call

# ruff: noqa: F811 (the imported fixtures are asked for by name)


@pytest.fixture
def everything(node, node_modules):
    # Over stdio only: its HTTP mode listens on every interface, and has a tool that shows secrets.
    script = node_modules / "@modelcontextprotocol/server-everything/dist/index.js"
    return f'"{node}" "{script}" stdio'


@pytest.fixture
def pkb(everything):
    def run(command, *words):
        line = [sys.executable, "-m", "pkb", command, "--server", everything, *words]
        return subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")

    return run


def test_numbers_arrive_as_numbers_after_falling_back_to_a_handshake(pkb):
    done = pkb("call", "get-sum", "a=1.5", "b=2", "--show-sequence")
    assert "is 3.5" in done.stdout
    assert done.stdout.index("server/discover") < done.stdout.index("initialize")


def test_an_era_that_it_lacks_is_named(pkb):
    assert "does not speak 2026-07-28" in pkb("call", "--era", "stateless").stderr


def test_it_gets_a_sample_but_no_key(pkb, provider):
    provider.replies = [completion("Forty-two.")]
    asking = ["call", "trigger-sampling-request", "prompt=Why?", *provider.options("openai")]
    assert "--yes" in pkb(*asking).stderr
    assert provider.bodies == []
    assert "Forty-two." in pkb(*asking, "--yes").stdout
    assert "Why?" in provider.bodies[0]["messages"][-1]["content"]
    environment = json.loads(pkb("call", "get-env").stdout)
    assert "PATH" in environment
    assert not KEYS.keys() & environment.keys()


async def test_its_form_of_every_kind_of_field_is_filled_in(everything):
    typed = {
        "name": ("Ada", "Ada"),
        "check": ("y", True),
        "firstLine": ("", "It was a dark and stormy night."),
        "email": ("ada@example.com", "ada@example.com"),
        "homepage": ("https://example.com", "https://example.com"),
        "birthdate": ("1815-12-10", "1815-12-10"),
        "integer": ("7", 7),
        "number": ("2.5", 2.5),
        "untitledSingleSelectEnum": ("3", "Joey"),
        "untitledMultipleSelectEnum": ("piano, 5", ["Piano", "Bass"]),
        "titledSingleSelectEnum": ("Wonder Woman", "hero-3"),
        "titledMultipleSelectEnum": ("2,3", ["fish-2", "fish-3"]),
        "legacyTitledEnum": ("dogs", "pet-2"),
    }
    person = Person(*(line for line, _ in typed.values()), "accept")
    sampler = Sampler(router_from(ModelOptions()), person, Budget(0, 0))
    async with Connection(lambda: child_process(everything, [], person), person, sampler) as host:
        result = await host.call("trigger-elicitation-request", {})
    received = json.loads(result.content[-1].text.partition("Raw result:")[2])
    assert received["content"] == {name: value for name, (_, value) in typed.items()}


def test_a_page_that_it_requires_is_shown(pkb):
    done = pkb("call", "trigger-url-elicitation", "url=https://example.com/", "errorPath=true")
    assert "wants a visit to these pages. Then call the tool again.\n  http" in done.stderr


def test_its_link_is_saved(pkb, tmp_path):
    saved = tmp_path / "hello.gz"
    pkb("call", "gzip-file-as-resource", "data=data:text/plain,Hello", "--save", saved)
    assert gzip.decompress(saved.read_bytes()) == b"Hello"


def test_a_model_uses_its_tools(pkb, provider):
    provider.replies = [tool_call("get-tiny-image"), completion("A logo.")]
    assert pkb("chat", "Show me.", *provider.options("local")).stdout == "A logo.\n"
    assert provider.bodies[1]["messages"][-1]["content"][0]["type"] == "image_url"
