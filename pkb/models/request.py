"""Read from a sampling request what it needs of a model."""

import json
from collections.abc import Iterator

from mcp.types import (
    AudioContent,
    ContentBlock,
    CreateMessageRequestParams,
    EmbeddedResource,
    ImageContent,
    ResourceLink,
    SamplingMessageContentBlock,
    TextContent,
    TextResourceContents,
    ToolResultContent,
    ToolUseContent,
)

from pkb.models.catalogue import Model

DEFAULT_TEMPERATURE = 0.2
BYTES_PER_TOKEN = 3  # English runs nearer four. Erring high keeps a budget a true bound.
TOKENS_PER_IMAGE = 1600

Block = SamplingMessageContentBlock | ContentBlock


def blocks(request: CreateMessageRequestParams) -> Iterator[Block]:
    """Every piece of content in the request, with each tool result opened up."""
    for message in request.messages:
        for block in message.content_as_list:
            yield from result_blocks(block) if isinstance(block, ToolResultContent) else [block]


def result_blocks(result: ToolResultContent) -> list[ContentBlock]:
    """A tool may answer with structured content alone, which a model must be given as text."""
    if result.content or result.structured_content is None:
        return result.content
    return [TextContent(text=json.dumps(result.structured_content, ensure_ascii=False))]


def as_text(block: Block) -> str:
    """The block's text, or a line that says what it is."""
    match block:
        case TextContent(text=text) | EmbeddedResource(resource=TextResourceContents(text=text)):
            return text
        case EmbeddedResource(resource=resource):
            return f"[{resource.mime_type or 'binary data'}: {resource.uri}]"
        case ResourceLink():
            return f"[link to {block.name}: {block.uri}]"
        case ImageContent() | AudioContent():
            return f"[{block.mime_type}, about {len(block.data) * 3 // 4:,} bytes]"
        case ToolUseContent():
            return f"{block.name} {json.dumps(block.input, ensure_ascii=False)}"
        case ToolResultContent():
            return "\n".join(map(as_text, result_blocks(block)))


def prompt_tokens(request: CreateMessageRequestParams) -> int:
    """An estimate: each model has its own tokenizer, and most are not public."""
    texts = [request.system_prompt or "", *map(as_text, blocks(request))]
    texts += [tool.model_dump_json(exclude_none=True) for tool in request.tools or []]
    texts += [block.data for block in blocks(request) if isinstance(block, AudioContent)]
    images = sum(isinstance(block, ImageContent) for block in blocks(request))
    size = sum(len(text.encode(errors="replace")) for text in texts)
    return size // BYTES_PER_TOKEN + images * TOKENS_PER_IMAGE


def wants_thinking(request: CreateMessageRequestParams) -> bool:
    """MCP has no field for this. `metadata` is its place for what a provider may understand."""
    return (request.metadata or {}).get("thinking") is True


def reply_limit(model: Model, request: CreateMessageRequestParams) -> int:
    return min(request.max_tokens, model.max_output or request.max_tokens)


def temperature(model: Model, request: CreateMessageRequestParams, highest: float) -> float | None:
    """The temperature to send, if any. No provider takes one while its model thinks."""
    if not model.temperature or model.thinking == "always" or wants_thinking(request):
        return None
    wanted = DEFAULT_TEMPERATURE if request.temperature is None else request.temperature
    return min(max(wanted, 0), highest)
