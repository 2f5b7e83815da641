"""MCP sampling over the Chat Completions API, which OpenAI, OpenRouter and local servers share."""

import json
import os
from collections.abc import Iterator
from typing import Any

import openai
from mcp.types import (
    AudioContent,
    CreateMessageRequestParams,
    CreateMessageResultWithTools,
    ImageContent,
    SamplingMessage,
    SamplingMessageContentBlock,
    TextContent,
    Tool,
    ToolResultContent,
    ToolUseContent,
)
from openai.types.chat import ChatCompletion

from pkb.models import errors
from pkb.models.catalogue import Model
from pkb.models.endpoints import Endpoint, OpenAI, OpenRouter
from pkb.models.request import (
    Block,
    as_text,
    reply_limit,
    result_blocks,
    temperature,
    wants_thinking,
)

MOST_STOP_SEQUENCES = 4
# This API says "stop" for a stop sequence too, so that also reads as the end of a turn.
STOP_REASONS = {"stop": "endTurn", "length": "maxTokens", "tool_calls": "toolUse"}


async def complete(
    settings: Endpoint, model: Model, request: CreateMessageRequestParams
) -> CreateMessageResultWithTools:
    with errors.explained(openai, str(settings.base_url), settings.timeout):
        async with _client(settings) as client:
            completion = await client.chat.completions.create(**_body(settings, model, request))
    return _result(completion, model)


def _client(settings: Endpoint) -> openai.AsyncOpenAI:
    key = settings.api_key.get_secret_value()
    return openai.AsyncOpenAI(
        api_key=key,
        default_headers=None if isinstance(settings, OpenAI) else _only_our_key(key),
        base_url=str(settings.base_url),
        max_retries=settings.retries,
        timeout=openai.Timeout(None, connect=10),
        # What is meant for this machine must not leave it through a proxy.
        http_client=openai.DefaultAsyncHttpxClient(trust_env=not settings.on_this_machine),
    )


def _only_our_key(key: str) -> dict[str, Any]:
    """The SDK takes headers from OpenAI's variables. Another provider must not be sent them."""
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = ["OpenAI-Organization", "OpenAI-Project", *(h.split(":")[0].strip() for h in custom)]
    left_out = {name: openai.omit for name in names if name.lower() != "authorization"}
    return {**left_out, "Authorization": f"Bearer {key}"}


def _body(settings: Endpoint, model: Model, request: CreateMessageRequestParams) -> dict[str, Any]:
    messages = [turn for message in request.messages for turn in _turns(message)]
    if request.system_prompt:
        reasons = isinstance(settings, OpenAI) and model.thinking != "never"
        role = "developer" if reasons else "system"
        messages.insert(0, {"role": role, "content": request.system_prompt})
    body: dict[str, Any] = {
        "model": model.id,
        "messages": messages,
        "temperature": temperature(model, request, highest=2),
    }
    if isinstance(settings, OpenAI):
        body |= {"max_completion_tokens": reply_limit(model, request), "store": False}
    else:
        body["max_tokens"] = reply_limit(model, request)
    if effort := _effort(model, request):
        if isinstance(settings, OpenRouter):
            body["extra_body"] = {"reasoning": {"effort": effort}}
        else:
            body["reasoning_effort"] = effort
    if request.stop_sequences and model.stop_sequences:
        body["stop"] = request.stop_sequences[:MOST_STOP_SEQUENCES]
    if request.tools:
        body["tools"] = [_function(tool) for tool in request.tools]
        body["tool_choice"] = request.tool_choice.mode if request.tool_choice else None
    return {name: value for name, value in body.items() if value is not None}


def _effort(model: Model, request: CreateMessageRequestParams) -> str | None:
    """Thinking counts against the token limit, so do as little as was asked for."""
    if wants_thinking(request):
        return "medium"
    return {"never": None, "optional": "none", "always": "low"}[model.thinking]


def _function(tool: Tool) -> dict[str, Any]:
    about = tool.description or ""
    function = {"name": tool.name, "description": about, "parameters": tool.input_schema}
    return {"type": "function", "function": function}


def _turns(message: SamplingMessage) -> Iterator[dict[str, Any]]:
    """One MCP message can be several here, since each tool result is a turn of its own."""
    content: list[Block] = []
    calls = []
    for block in message.content_as_list:
        if isinstance(block, ToolUseContent):
            function = {"name": block.name, "arguments": json.dumps(block.input)}
            calls.append({"type": "function", "id": block.id, "function": function})
        elif isinstance(block, ToolResultContent):
            text = f"Error: {as_text(block)}" if block.is_error else as_text(block)
            yield {"role": "tool", "tool_call_id": block.tool_use_id, "content": text}
            # A tool's turn holds text only, so its images and audio follow as the user's.
            content += [part for part in result_blocks(block) if part.type in ("image", "audio")]
        else:
            content.append(block)
    if calls:
        yield {"role": message.role, "content": _content(content) or None, "tool_calls": calls}
    elif content:
        yield {"role": message.role, "content": _content(content)}


def _content(content: list[Block]) -> str | list[dict[str, Any]]:
    if all(isinstance(block, TextContent) for block in content):
        return "\n\n".join(map(as_text, content))  # The one form that every server takes.
    return [_part(block) for block in content]


def _part(block: Block) -> dict[str, Any]:
    if isinstance(block, ImageContent):
        url = f"data:{block.mime_type};base64,{block.data}"
        return {"type": "image_url", "image_url": {"url": url}}
    if isinstance(block, AudioContent):
        kind = "mp3" if block.mime_type in ("audio/mpeg", "audio/mp3") else "wav"
        return {"type": "input_audio", "input_audio": {"data": block.data, "format": kind}}
    return {"type": "text", "text": as_text(block)}


def _result(completion: object, model: Model) -> CreateMessageResultWithTools:
    # The SDK does not check a reply against its types, so any field may be absent.
    if not isinstance(completion, ChatCompletion):
        raise errors.malformed("it is not a chat completion. Check --base-url")
    if error := getattr(completion, "error", None):
        raise errors.error_in_reply(error)
    if not completion.choices:
        raise errors.SamplingExecutionError("empty_reply", "Its reply is empty. Try again.")
    choice = completion.choices[0]
    if str(choice.finish_reason) == "error":
        raise errors.error_in_reply(getattr(choice, "error", None))
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise errors.refusal(choice.message.refusal or "a content filter stopped the reply")
    content: list[SamplingMessageContentBlock] = [TextContent(text=choice.message.content or "")]
    for call in choice.message.tool_calls or []:
        if call.type == "function":
            arguments = _arguments(call.function.arguments)
            content.append(ToolUseContent(id=call.id, name=call.function.name, input=arguments))
    return CreateMessageResultWithTools(
        role="assistant",
        content=content,
        model=completion.model or model.id,
        stop_reason=STOP_REASONS.get(choice.finish_reason, choice.finish_reason),
    )


def _arguments(text: str) -> dict[str, Any]:
    try:
        arguments = json.loads(text or "{}")
    except json.JSONDecodeError:
        arguments = None
    if not isinstance(arguments, dict):
        raise errors.malformed("a tool call's arguments are not a JSON object")
    return arguments
