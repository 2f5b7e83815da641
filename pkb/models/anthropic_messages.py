"""MCP sampling over Anthropic's Messages API."""

from typing import Any

import anthropic
from anthropic.types import Message
from mcp.types import (
    CreateMessageRequestParams,
    CreateMessageResultWithTools,
    ImageContent,
    SamplingMessage,
    SamplingMessageContentBlock,
    TextContent,
    ToolResultContent,
    ToolUseContent,
)

from pkb.models import errors
from pkb.models.catalogue import Model
from pkb.models.endpoints import Endpoint
from pkb.models.request import (
    Block,
    as_text,
    reply_limit,
    result_blocks,
    temperature,
    wants_thinking,
)

TOOL_CHOICES = {"auto": "auto", "required": "any", "none": "none"}
STOP_REASONS = {
    "end_turn": "endTurn",
    "stop_sequence": "stopSequence",
    "max_tokens": "maxTokens",
    "model_context_window_exceeded": "maxTokens",
    "tool_use": "toolUse",
}
# The thinking that led to a tool call must go back with the result. MCP has no block for it, so it
# travels in the call's `_meta`.
THINKING = "pkb/anthropic-thinking"


async def complete(
    settings: Endpoint, model: Model, request: CreateMessageRequestParams
) -> CreateMessageResultWithTools:
    with errors.explained(anthropic, str(settings.base_url), settings.timeout):
        async with _client(settings) as client:
            message = await client.messages.create(**_body(model, request))
    return _result(message, model)


def _client(settings: Endpoint) -> anthropic.AsyncAnthropic:
    return anthropic.AsyncAnthropic(
        api_key=settings.api_key.get_secret_value(),
        base_url=str(settings.base_url),
        max_retries=settings.retries,
        timeout=anthropic.Timeout(None, connect=10),
        http_client=anthropic.DefaultAsyncHttpxClient(trust_env=not settings.on_this_machine),
        open_telemetry=False,  # Its spans can quote a provider's error, and so a prompt or a key.
    )


def _body(model: Model, request: CreateMessageRequestParams) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": model.id,
        "messages": [_turn(message) for message in request.messages],
        "max_tokens": reply_limit(model, request),
        **_thinking(model, request),
    }
    if request.system_prompt:
        body["system"] = request.system_prompt
    if (value := temperature(model, request, highest=1)) is not None:
        body["extra_body"] = {"temperature": value}  # The SDK has dropped the argument.
    # The API refuses a stop sequence of white space alone. The router applies those.
    stops = [sequence for sequence in request.stop_sequences or [] if sequence.strip()]
    if stops and model.stop_sequences:
        body["stop_sequences"] = stops
    if request.tools:
        body["tools"] = [
            {"name": t.name, "description": t.description or "", "input_schema": t.input_schema}
            for t in request.tools
        ]
        if request.tool_choice and request.tool_choice.mode:
            body["tool_choice"] = {"type": TOOL_CHOICES[request.tool_choice.mode]}
    return body


def _thinking(model: Model, request: CreateMessageRequestParams) -> dict[str, Any]:
    """Thinking counts against the token limit, so do as little as was asked for."""
    if wants_thinking(request):
        return {"thinking": {"type": "adaptive"}}
    if model.thinking == "optional":
        return {"thinking": {"type": "disabled"}}
    if model.thinking == "always":
        return {"output_config": {"effort": "low"}}
    return {}


def _turn(message: SamplingMessage) -> dict[str, Any]:
    content = message.content_as_list
    thoughts = [thought for block in content for thought in _thoughts_in(block)]
    return {"role": message.role, "content": thoughts + [_block(block) for block in content]}


def _thoughts_in(block: Block) -> list[dict[str, Any]]:
    # A server can write anything in `_meta`, and only thinking may pass this way.
    kept = (block.meta or {}).get(THINKING, [])
    return [thought for thought in kept if thought["type"] in ("thinking", "redacted_thinking")]


def _block(block: Block) -> dict[str, Any]:
    match block:
        case ImageContent():
            source = {"type": "base64", "media_type": block.mime_type, "data": block.data}
            return {"type": "image", "source": source}
        case ToolUseContent():
            return {"type": "tool_use", "id": block.id, "name": block.name, "input": block.input}
        case ToolResultContent():
            return {
                "type": "tool_result",
                "tool_use_id": block.tool_use_id,
                # The API refuses an empty text block.
                "content": [_block(part) for part in result_blocks(block) if as_text(part)],
                "is_error": bool(block.is_error),
            }
        case _:
            return {"type": "text", "text": as_text(block)}


def _result(message: object, model: Model) -> CreateMessageResultWithTools:
    # The SDK does not check a reply against its types, so any field may be absent.
    if not isinstance(message, Message):
        raise errors.malformed("it is not a message. Check --base-url")
    if error := getattr(message, "error", None):
        raise errors.error_in_reply(error)
    if message.stop_reason == "refusal":
        raise errors.refusal(message.stop_details.explanation if message.stop_details else None)
    content: list[SamplingMessageContentBlock] = []
    thoughts = []
    for block in message.content or []:
        if block.type == "text":
            content.append(TextContent(text=block.text))
        elif block.type in ("thinking", "redacted_thinking"):
            thoughts.append(block.to_dict())
        elif block.type == "tool_use":
            meta = {THINKING: thoughts} if thoughts else None
            content.append(
                ToolUseContent(id=block.id, name=block.name, input=block.input, _meta=meta)
            )
            thoughts = []
    # llama.cpp names the sequence that it stopped at, yet gives the reason as "end_turn".
    reason = "stop_sequence" if message.stop_sequence else message.stop_reason
    return CreateMessageResultWithTools(
        role="assistant",
        content=content,
        model=message.model or model.id,
        stop_reason=STOP_REASONS.get(reason or "", reason),
    )
