import pytest
from mcp import MCPError

from pkb.models.catalogue import Model, load_catalogue, models_for
from pkb.models.selection import choose
from tests.pkb.models.provider import request

PLAIN = Model(strategy="a", id="plain", images=False, tools=False, context_window=1000)
QUICK = Model(strategy="a", id="quick", speed=1, cost=0.4, forced_tools=False, prefill=False)
WISE = Model(strategy="b", id="wise", intelligence=1, cost=0.1, thinking="optional", audio=True)
CHEAP = Model(strategy="b", id="cheap", speed=0.1, intelligence=0.1, cost=1)
MODELS = [PLAIN, QUICK, WISE, CHEAP]

IMAGE = {"type": "image", "mimeType": "image/png", "data": "aW1n"}
AUDIO = {"type": "audio", "mimeType": "audio/wav", "data": "d2F2"}
TOOLS = [{"name": "t", "inputSchema": {"type": "object"}}]


def preferring(*hints, **priorities):
    return {"modelPreferences": {"hints": [{"name": hint} for hint in hints], **priorities}}


def saying(content, role="user"):
    return {"messages": [{"role": role, "content": content}]}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, PLAIN),
        (preferring("WIS"), WISE),
        (preferring("nobody", "", None, "cheap", "wise"), CHEAP),
        (preferring("nobody"), PLAIN),
        (preferring(speedPriority=1), QUICK),
        (preferring(intelligencePriority=0.9, costPriority=0.2), WISE),
        (preferring(costPriority=1), CHEAP),
        (preferring("a", costPriority=1), PLAIN),
        (preferring("quick", intelligencePriority=1), QUICK),
        ({"text": "word " * 1000}, QUICK),
        ({"maxTokens": 1000}, QUICK),
        ({**saying(IMAGE), **preferring("plain")}, QUICK),
        (saying({"type": "tool_result", "toolUseId": "1", "content": [IMAGE]}), QUICK),
        (saying(AUDIO), WISE),
        ({"metadata": {"thinking": True}}, WISE),
        ({"tools": TOOLS}, QUICK),
        ({"tools": TOOLS, "toolChoice": {"mode": "required"}}, WISE),
        ({**saying({"type": "text", "text": "A"}, "assistant"), **preferring("quick")}, PLAIN),
    ],
)
def test_the_choice(fields, expected):
    assert choose(MODELS, request(**fields)).model == expected


def test_the_choice_is_explained():
    choice = choose(MODELS, request(**saying(IMAGE), **preferring("gemini", "b", costPriority=1)))
    assert choice.reasons == [
        "a/plain has a context window of 1000 tokens, and about 1708 are needed "
        "and takes no images",
        "the hint 'gemini' matches nothing",
        "the hint 'b' matches b/wise, b/cheap",
        "the priorities score b/wise 0.10, b/cheap 1.00",
    ]


@pytest.mark.parametrize(
    ("hint", "name"),
    [
        ("openai", "openai/gpt-6-luna"),
        ("anthropic", "anthropic/claude-haiku-5-5"),
        ("opus", "anthropic/claude-opus-5-6"),
        ("gpt", "openrouter/openai/gpt-6-luna"),
    ],
)
def test_a_providers_name_means_the_provider_before_a_reseller(hint, name):
    catalogue = load_catalogue()
    models = [m for s in ("openrouter", "openai", "anthropic") for m in models_for(catalogue, s)]
    assert choose(models, request(**preferring(hint))).model.name == name


@pytest.mark.parametrize(
    ("fields", "words"),
    [(saying(AUDIO), "a/quick takes no audio"), ({"messages": []}, "needs a message")],
)
def test_a_request_that_no_model_can_serve(fields, words):
    with pytest.raises(MCPError, match=words) as caught:
        choose([PLAIN, QUICK], request(**fields))
    assert caught.value.code == -32008
