"""The strategies that come with pkb. A provider's SDK is imported when its model is first used."""

from typing import Any

from mcp.types import CreateMessageRequestParams, CreateMessageResult, TextContent

from pkb.models import endpoints
from pkb.models.catalogue import Model
from pkb.models.strategy import Definition, Reply, Settings

STUB_TEXT = "[Stub reply: no model was called. Choose a real one with --strategy.]"


class Stub(Settings):
    @property
    def paid(self) -> bool:
        return False


async def _stub(settings: Stub, model: Model, request: CreateMessageRequestParams) -> Reply:
    content = TextContent(text=STUB_TEXT)
    return CreateMessageResult(
        role="assistant", content=content, model="stub", stop_reason="endTurn"
    )


async def _chat_completions(
    settings: endpoints.Endpoint, model: Model, request: CreateMessageRequestParams
) -> Reply:
    from pkb.models import chat_completions

    return await chat_completions.complete(settings, model, request)


async def _anthropic_messages(
    settings: endpoints.Endpoint, model: Model, request: CreateMessageRequestParams
) -> Reply:
    from pkb.models import anthropic_messages

    return await anthropic_messages.complete(settings, model, request)


BUILT_IN: list[Definition[Any]] = [
    Definition("stub", "A fixed reply, from no model", Stub, _stub),
    Definition(
        "local", "An OpenAI-compatible server", endpoints.Local, _chat_completions, "openai"
    ),
    Definition("openai", "OpenAI", endpoints.OpenAI, _chat_completions, "openai"),
    Definition("openrouter", "OpenRouter", endpoints.OpenRouter, _chat_completions, "openai"),
    Definition("anthropic", "Anthropic", endpoints.Anthropic, _anthropic_messages, "anthropic"),
]
