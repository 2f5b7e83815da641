"""Every way that a provider fails becomes -32009 with its cause, and never shows a key."""

import logging
import traceback

import pytest
from mcp import MCPError

from tests.pkb.models.provider import (
    KEYS,
    SILENCE,
    completion,
    dead_address,
    message,
    request,
    tool_call,
)

BOTH = ["openai", "anthropic"]


def error(text):
    return {"error": {"message": text}}


async def failure(router, asked=None):
    asked = asked or request()
    with pytest.raises(MCPError) as caught:
        await router.send(router.choose(asked).model, asked)
    assert caught.value.code == -32009
    return caught.value


@pytest.mark.parametrize("strategy", BOTH)
@pytest.mark.parametrize(
    ("reply", "cause", "words"),
    [
        ((401, error("Wrong key")), "bad_key", "API key"),
        ((402, error("Pay up")), "no_credit", "Pay up"),
        ((404, error("No such model")), "not_found", "--model"),
        ((429, error("Slow down")), "rate_limit", "429"),
        ((400, error("Too long")), "provider_error", "Too long"),
        ((502, "<html>" + "x" * 9000), "provider_error", "502"),
        (error("Upstream died"), "error_in_reply", "Upstream died"),
        ("<html>Welcome</html>", "malformed_reply", "--base-url"),
        ({}, "empty_reply", "empty"),
    ],
)
async def test_http_failures(provider, strategy, reply, cause, words):
    provider.replies = [reply]
    failed = await failure(provider.router(strategy))
    assert failed.data == {"cause": cause}
    assert words in failed.message
    assert failed.message.startswith(f"{strategy}/")
    assert len(failed.message) < 1000


@pytest.mark.parametrize(
    ("strategy", "reply", "cause"),
    [
        ("openai", completion(None, refusal="I will not."), "refusal"),
        ("openai", completion("Part", "content_filter"), "refusal"),
        ("openai", completion(None), "empty_reply"),
        ("openai", completion(" \n"), "empty_reply"),
        ("openai", completion("", "length"), "token_limit"),
        ("openai", tool_call("not_offered"), "malformed_reply"),
        ("openrouter", completion("Part", "error"), "error_in_reply"),
        ("anthropic", message("Part", "refusal"), "refusal"),
        ("anthropic", message([]), "empty_reply"),
        ("anthropic", message([{"type": "thinking"}], "max_tokens"), "token_limit"),
    ],
)
async def test_replies_of_no_use(provider, strategy, reply, cause):
    provider.replies = [reply]
    assert (await failure(provider.router(strategy))).data == {"cause": cause}


async def test_a_tool_call_that_was_cut_short_is_not_passed_on(provider):
    broken = tool_call("write")
    broken["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] = '{"body": "ha'
    half = {"type": "tool_use", "id": "t1", "name": "write", "input": {}}
    provider.replies = [broken, message([half], "max_tokens")]
    asked = request(tools=[{"name": "write", "inputSchema": {"type": "object"}}])
    causes = [(await failure(provider.router(name), asked)).data["cause"] for name in BOTH]
    assert causes == ["malformed_reply", "token_limit"]


@pytest.mark.parametrize("strategy", BOTH)
async def test_a_time_out(provider, strategy):
    provider.replies = [SILENCE]
    failed = await failure(provider.router(strategy, settings=["timeout=0.2"]))
    assert failed.data == {"cause": "timeout"}


@pytest.mark.parametrize("strategy", BOTH)
async def test_a_provider_that_is_down(provider, strategy):
    with dead_address() as provider.url:
        failed = await failure(provider.router(strategy))
    assert failed.data == {"cause": "unreachable"}
    assert provider.url in failed.message


@pytest.mark.parametrize("strategy", BOTH)
async def test_a_passing_rate_limit_is_retried(provider, strategy):
    provider.replies = [(429, error("Slow down"))]
    reply = await provider.router(strategy, settings=[]).create_message(request())
    assert (reply.content.text, len(provider.bodies)) == ("Hello.", 2)


@pytest.mark.parametrize("strategy", BOTH)
@pytest.mark.parametrize("status", [200, 401, 500])
async def test_a_key_that_the_provider_echoes_is_in_no_error_or_log(
    provider, caplog, strategy, status
):
    key = KEYS[f"{strategy.upper()}_API_KEY"]
    provider.replies = [(status, error(f"I do not like {key}"))]
    with caplog.at_level(logging.DEBUG):
        failed = await failure(provider.router(strategy))
    assert key in str(provider.headers[0])
    assert caplog.text
    assert key not in caplog.text + "".join(traceback.format_exception(failed))
