"""Routing, consent and the budget, as a server meets them."""

import pytest
from mcp import MCPError

from lessons.lesson12 import stand_in, weather
from pkb.host.budget import Budget
from pkb.host.sampling import Sampler
from tests.pkb.host.demanding_server import build
from tests.pkb.host.person import Person, connect
from tests.pkb.models.provider import completion, message, request


async def poems(connection, *hints, together=False):
    """The tool's text. A refusal ends a stateless call, and reaches the tool in a handshake."""
    try:
        result = await connection.call("poems", {"hints": hints, "together": together})
    except MCPError as error:
        return error.message
    return result.content[0].text


async def test_each_hint_goes_to_its_provider_and_is_explained(provider, era, capsys):
    provider.replies = [message("By Claude"), completion("By GPT")]
    router = provider.router("openai", "anthropic")
    async with connect(build(), Person("y", "y"), era, router, explain=True) as connection:
        assert await poems(connection, "anthropic", "openai") == "By Claude | By GPT"
    assert provider.paths == ["/v1/messages", "/chat/completions"]
    shown = capsys.readouterr().err
    assert "Chose anthropic/claude-haiku-5-5:\n  - the hint 'anthropic' matches" in shown
    assert "openai/gpt-6-luna, a paid model" in shown
    assert "  | user: Poem 1." in shown


async def test_the_weather_keeps_one_poem_when_the_other_provider_fails(provider, era, capsys):
    provider.replies = [(429, {"error": "Slow down"}), message("By Claude")]
    router = provider.router("openai", "anthropic")
    with stand_in.running() as service:
        async with connect(weather.build(service), Person("y", "y"), era, router) as connection:
            result = await connection.call("weather_poems", {"place": "Amsterdam"})
    assert result.content[0].text.startswith("<no OpenAI poem>\nAnthropic poem")
    assert "By Claude" in result.content[0].text
    assert "got no sample: openai/gpt-6-luna failed. HTTP 429" in capsys.readouterr().err


@pytest.mark.parametrize("lines", [["n"], []], ids=["no", "end of input"])
async def test_nothing_is_sent_without_a_yes(provider, era, lines):
    async with connect(build(), Person(*lines), era, provider.router("openai")) as connection:
        assert "declined" in await poems(connection, "openai")
    assert provider.bodies == []


async def test_nothing_is_sent_without_a_terminal(provider, era):
    absent = Person("y", present=False)
    async with connect(build(), absent, era, provider.router("openai")) as connection:
        assert "--yes" in await poems(connection, "openai")
    assert provider.bodies == []


@pytest.mark.parametrize(("strategy", "approved"), [("local", False), ("openai", True)])
async def test_a_free_or_approved_model_needs_no_terminal(provider, era, strategy, approved):
    absent, router = Person(present=False), provider.router(strategy)
    async with connect(build(), absent, era, router, pre_approved=approved) as connection:
        assert await poems(connection, "any") == "Hello."


async def test_always_covers_one_model(provider, era):
    async with connect(build(), Person("a"), era, provider.router("openai")) as connection:
        assert await poems(connection, "luna", "luna", together=True) == "Hello. | Hello."
        assert "declined" in await poems(connection, "astra")
    assert [body["model"] for body in provider.bodies] == ["gpt-6-luna"] * 2


async def test_a_long_request_is_previewed_and_can_be_read_whole(provider, capsys):
    asked = request("\n".join(f"line {number}" for number in range(50)))
    for lines, seen in [(["n"], False), (["v", "n"], True)]:
        sampler = Sampler(provider.router("openai"), Person(*lines), Budget(1, 1000))
        assert (await sampler.answer("The server", asked)).code == -1
        assert ("line 49" in capsys.readouterr().err) is seen


@pytest.mark.parametrize(
    ("limit", "option"), [({"calls": 2}, "--max-calls"), ({"tokens": 1000}, "--max-tokens")]
)
async def test_a_server_cannot_overspend(provider, era, limit, option):
    async with connect(build(), Person(), era, provider.router("local"), **limit) as connection:
        assert option in await poems(connection, *"abcde")
    assert len(provider.bodies) == 2


async def test_a_burst_cannot_overspend(provider, era):
    async with connect(build(), Person(), era, provider.router("local"), calls=2) as connection:
        await poems(connection, *"abcde", together=True)
        assert connection.sampler.budget.calls == 2
    assert len(provider.bodies) <= 2


async def test_the_budget_and_not_the_sdk_bounds_the_rounds(era):
    async with connect(build(), Person(), era, calls=12) as connection:
        assert (await poems(connection, *"abcdefghijkl")).count("Stub reply") == 12


async def test_a_providers_failure_reaches_the_user(provider, era, capsys):
    provider.replies = [(429, {"error": {"message": "Slow down"}})]
    async with connect(build(), Person(), era, provider.router("local")) as connection:
        assert "HTTP 429" in await poems(connection, "any")
    assert ("got no sample" in capsys.readouterr().err) is (era == "2025-11-25")
