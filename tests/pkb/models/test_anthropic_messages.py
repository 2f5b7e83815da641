"""The adapter for Anthropic, through the real SDK."""

import pytest

from tests.pkb.models.provider import KEYS, message, request

IMAGE = {"type": "image", "mimeType": "image/png", "data": "aW1n"}
IMAGE_BLOCK = {
    "type": "image",
    "source": {"type": "base64", "media_type": "image/png", "data": "aW1n"},
}
TOOL = {"name": "weather", "description": "Look up.", "inputSchema": {"type": "object"}}
THOUGHT = {"type": "thinking", "thinking": "Hmm.", "signature": "signed"}


def text(words):
    return {"type": "text", "text": words}


async def test_the_whole_request_and_reply_are_mapped(provider):
    messages = [
        {"role": "user", "content": [text("One")]},
        {"role": "assistant", "content": [text("Two")]},
        {"role": "user", "content": [text("Three"), IMAGE]},
    ]
    provider.replies = [message([THOUGHT, text("Hel"), text("lo.")])]
    asked = request(messages=messages, systemPrompt="Be brief.", stopSequences=["END", "\n"])
    reply = await provider.router("anthropic", model="claude-haiku-4-5").create_message(asked)
    assert provider.paths == ["/v1/messages"]
    assert KEYS["ANTHROPIC_API_KEY"] in str(provider.headers[0])
    assert provider.bodies[0] == {
        "model": "claude-haiku-4-5",
        "system": "Be brief.",
        "messages": [*messages[:2], {"role": "user", "content": [text("Three"), IMAGE_BLOCK]}],
        "max_tokens": 100,
        "temperature": 0.2,
        "stop_sequences": ["END"],
    }
    assert (reply.content.text, reply.model) == ("Hello.", "claude-served")


@pytest.mark.parametrize(
    ("model", "fields", "extras"),
    [
        ("claude-haiku-4-5", {"temperature": 1.5}, {"temperature": 1}),
        ("claude-haiku-5-5", {"temperature": 0.5}, {"thinking": {"type": "disabled"}}),
        ("claude-haiku-5-5", {"metadata": {"thinking": True}}, {"thinking": {"type": "adaptive"}}),
        ("claude-opus-5-6", {"maxTokens": 100_000}, {"output_config": {"effort": "low"}}),
        ("not-listed", {"temperature": 0.5}, {}),
    ],
)
async def test_each_model_gets_only_what_it_takes(provider, model, fields, extras):
    await provider.router("anthropic", model=model).create_message(request(**fields))
    usual = ("model", "messages", "max_tokens")
    assert {k: v for k, v in provider.bodies[0].items() if k not in usual} == extras


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("end_turn", "endTurn"),
        ("stop_sequence", "stopSequence"),
        ("max_tokens", "maxTokens"),
        ("pause_turn", "pause_turn"),
    ],
)
async def test_stop_reasons(provider, theirs, ours):
    provider.replies = [message(stop_reason=theirs)]
    assert (await provider.router("anthropic").create_message(request())).stop_reason == ours


async def test_a_tool_loop_gives_the_model_its_thinking_back(provider):
    call = {"type": "tool_use", "id": "t1", "name": "weather", "input": {"place": "Oslo"}}
    provider.replies = [message([THOUGHT, text("Let me look."), call], "tool_use")]
    router = provider.router("anthropic")
    first = request(tools=[TOOL], toolChoice={"mode": "required"})
    reply = await router.send(router.choose(first).model, first)
    assert reply.stop_reason == "toolUse"
    assert provider.bodies[0]["tool_choice"] == {"type": "any"}
    assert provider.bodies[0]["tools"] == [
        {"name": "weather", "description": "Look up.", "input_schema": {"type": "object"}}
    ]

    result = {"type": "tool_result", "toolUseId": "t1", "content": [], "isError": True}
    history = [
        *first.messages,
        {"role": "assistant", "content": reply.model_dump(by_alias=True)["content"]},
        {"role": "user", "content": {**result, "structuredContent": {"sky": None}}},
    ]
    second = request(messages=history, tools=[TOOL])
    await router.send(router.choose(second).model, second)
    _, said, answered = provider.bodies[1]["messages"]
    assert said["content"] == [THOUGHT, text("Let me look."), call]
    assert answered["content"] == [
        {
            "type": "tool_result",
            "tool_use_id": "t1",
            "content": [text('{"sky": null}')],
            "is_error": True,
        }
    ]
