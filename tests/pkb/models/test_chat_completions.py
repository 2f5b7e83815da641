"""The adapter for OpenAI, OpenRouter and local servers, through the real SDK."""

import pytest
from mcp.types import TextContent, ToolUseContent

from tests.pkb.models.provider import KEYS, completion, request, tool_call

IMAGE = {"type": "image", "mimeType": "image/png", "data": "aW1n"}
IMAGE_PART = {"type": "image_url", "image_url": {"url": "data:image/png;base64,aW1n"}}
TOOL = {"name": "weather", "description": "Look up.", "inputSchema": {"type": "object"}}


def text(words):
    return {"type": "text", "text": words}


async def test_the_whole_request_and_reply_are_mapped(provider):
    messages = [
        {"role": "user", "content": text("One")},
        {"role": "assistant", "content": text("Two")},
        {"role": "user", "content": [text("Three"), IMAGE]},
    ]
    asked = request(messages=messages, systemPrompt="Be brief.", stopSequences=["END"])
    reply = await provider.router("local", model="mine").create_message(asked)
    assert provider.paths == ["/chat/completions"]
    assert provider.bodies == [
        {
            "model": "mine",
            "messages": [
                {"role": "system", "content": "Be brief."},
                {"role": "user", "content": "One"},
                {"role": "assistant", "content": "Two"},
                {"role": "user", "content": [text("Three"), IMAGE_PART]},
            ],
            "max_tokens": 100,
            "temperature": 0.2,
            "stop": ["END"],
        }
    ]
    assert (reply.content.text, reply.model, reply.stop_reason) == (
        "Hello.",
        "gpt-served",
        "endTurn",
    )


async def test_openai_gets_its_own_dialect(provider):
    await provider.router("openai").create_message(request(systemPrompt="S", stopSequences=["END"]))
    assert provider.bodies[0] == {
        "model": "gpt-6-luna",
        "messages": [{"role": "developer", "content": "S"}, {"role": "user", "content": "Hi."}],
        "max_completion_tokens": 100,
        "temperature": 0.2,
        "reasoning_effort": "none",
        "store": False,
    }


async def test_openrouter_gets_its_own_dialect(provider):
    await provider.router("openrouter").create_message(request())
    body = provider.bodies[0]
    assert (body["model"], body["max_tokens"]) == ("openai/gpt-6-luna", 100)
    assert body["reasoning"] == {"effort": "none"}


@pytest.mark.parametrize(
    ("model", "fields", "temperature", "effort"),
    [
        ("gpt-6-luna", {"temperature": 0}, 0, "none"),
        ("gpt-6-luna", {"temperature": 9}, 2, "none"),
        ("gpt-6-luna", {"metadata": {"thinking": True}}, None, "medium"),
        ("gpt-6.3-astra", {"temperature": 0.7}, None, "low"),
        ("not-listed", {"temperature": 0.7}, None, None),
    ],
)
async def test_temperature_goes_only_where_it_is_taken(
    provider, model, fields, temperature, effort
):
    await provider.router("openai", model=model).create_message(request(**fields))
    body = provider.bodies[0]
    assert (body.get("temperature"), body.get("reasoning_effort")) == (temperature, effort)


async def test_the_token_limit_is_cut_to_the_models(provider):
    await provider.router("openai").create_message(request(maxTokens=500_000))
    assert provider.bodies[0]["max_completion_tokens"] == 128_000


@pytest.mark.parametrize("strategy", ["openai", "local"])
async def test_stop_sequences_that_cannot_be_sent_still_apply(provider, strategy):
    provider.replies = [completion("one five two")]
    asked = request(stopSequences=["1", "2", "3", "4", "five"])
    reply = await provider.router(strategy).create_message(asked)
    assert "five" not in provider.bodies[0].get("stop", [])
    assert (reply.content.text, reply.stop_reason) == ("one ", "stopSequence")


async def test_a_reply_cut_short_says_so(provider):
    provider.replies = [completion("Half a", "length")]
    assert (await provider.router("local").create_message(request())).stop_reason == "maxTokens"


async def test_a_tool_loop_is_mapped_both_ways(provider):
    provider.replies = [tool_call("weather", place="Oslo")]
    router = provider.router("local")
    first = request(tools=[TOOL], toolChoice={"mode": "required"})
    reply = await router.send(router.choose(first).model, first)
    assert reply.content == [ToolUseContent(id="call_1", name="weather", input={"place": "Oslo"})]
    assert reply.stop_reason == "toolUse"
    function = {"name": "weather", "description": "Look up.", "parameters": {"type": "object"}}
    assert provider.bodies[0]["tools"] == [{"type": "function", "function": function}]
    assert provider.bodies[0]["tool_choice"] == "required"

    result = {"type": "tool_result", "toolUseId": "call_1", "content": [text("Snow"), IMAGE]}
    history = [
        *first.messages,
        {"role": "assistant", "content": reply.content},
        {"role": "user", "content": [result]},
    ]
    second = request(messages=history, tools=[TOOL])
    reply = await router.send(router.choose(second).model, second)
    assert reply.content == [TextContent(text="Hello.")]
    assert provider.bodies[1]["messages"][1:] == [
        tool_call("weather", place="Oslo")["choices"][0]["message"],
        {"role": "tool", "tool_call_id": "call_1", "content": "Snow\n[image/png, about 3 bytes]"},
        {"role": "user", "content": [IMAGE_PART]},
    ]


async def test_audio_goes_to_a_model_that_takes_it(provider):
    audio = {"type": "audio", "mimeType": "audio/mpeg", "data": "bXAz"}
    router = provider.router("local")
    listener = router.choose(request()).model.model_copy(update={"audio": True})
    await router.send(listener, request(messages=[{"role": "user", "content": audio}]))
    part = {"type": "input_audio", "input_audio": {"data": "bXAz", "format": "mp3"}}
    assert provider.bodies[0]["messages"][0]["content"] == [part]


@pytest.mark.parametrize(
    ("strategy", "key", "organization"),
    [
        ("openai", KEYS["OPENAI_API_KEY"], "org-1"),
        ("openrouter", KEYS["OPENROUTER_API_KEY"], None),
        ("local", "no-key-needed", None),
    ],
)
async def test_each_provider_gets_only_its_own_key(
    provider, monkeypatch, strategy, key, organization
):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: org-1")
    await provider.router(strategy).create_message(request())
    headers = provider.headers[0]
    assert headers["Authorization"] == f"Bearer {key}"
    assert headers["OpenAI-Organization"] == headers["X-Gateway-Key"] == organization


async def test_a_local_model_is_not_reached_through_a_proxy(provider, monkeypatch):
    monkeypatch.setenv("http_proxy", provider.url)
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.delenv("NO_PROXY", raising=False)
    await provider.router("local").create_message(request())
    assert provider.paths == ["/chat/completions"]  # A proxy is sent the whole URL.
