"""Send each request to the right model among several strategies, and check what comes back."""

import textwrap
from collections.abc import Sequence

from mcp.types import (
    CreateMessageRequestParams,
    CreateMessageResult,
    CreateMessageResultWithTools,
    TextContent,
    ToolUseContent,
)

from pkb.models.catalogue import Model
from pkb.models.errors import SamplingError, SamplingExecutionError
from pkb.models.selection import Choice, choose
from pkb.models.strategy import Reply, Strategy

LONGEST_ERROR = 600  # A proxy's error can be a whole web page.


class Router:
    def __init__(self, strategies: Sequence[Strategy], models: Sequence[Model]) -> None:
        """`models` are those that the strategies offer. The first is the default."""
        self._strategies = {strategy.name: strategy for strategy in strategies}
        self._models = models
        self.has_several = len(self._strategies) > 1

    def choose(self, request: CreateMessageRequestParams) -> Choice:
        return choose(self._models, request)

    def is_paid(self, model: Model) -> bool:
        return self._strategies[model.strategy].settings.paid

    async def send(self, model: Model, request: CreateMessageRequestParams) -> Reply:
        """Every failure leaves here as a `SamplingExecutionError` that holds no key."""
        strategy = self._strategies[model.strategy]
        try:
            return _checked(await strategy.complete(model, request), request)
        except SamplingError:
            raise
        except SamplingExecutionError as error:
            cause, message = error.cause, error.message
        except Exception as error:  # A strategy may be anyone's code.
            cause, message = "unexpected", f"{type(error).__name__}: {error}"
        message = textwrap.shorten(strategy.settings.without_secrets(message), LONGEST_ERROR)
        raise SamplingExecutionError(cause, f"{model.name} failed. {message}")

    async def create_message(self, request: CreateMessageRequestParams) -> CreateMessageResult:
        """Choose and send in one step, for a request without tools."""
        if request.tools:
            raise SamplingError("invalid_request", "With tools, call `choose` and then `send`.")
        reply = await self.send(self.choose(request).model, request)
        assert isinstance(reply, CreateMessageResult)
        return reply


def _checked(reply: Reply, request: CreateMessageRequestParams) -> Reply:
    """The reply in the shape that the request calls for, or the reason it is of no use."""
    content = reply.content if isinstance(reply.content, list) else [reply.content]
    texts = [block.text for block in content if isinstance(block, TextContent)]
    others = [block for block in content if not isinstance(block, TextContent)]
    text, stop_reason = "".join(texts), reply.stop_reason

    # Some models take no stop sequences and some only four, so they are also applied here.
    for sequence in request.stop_sequences or []:
        if sequence and sequence in text:
            text, others, stop_reason = text.partition(sequence)[0], [], "stopSequence"

    calls_a_tool = any(isinstance(block, ToolUseContent) for block in others)
    if calls_a_tool and not request.tools:
        raise SamplingExecutionError("malformed_reply", "It called a tool, but was offered none.")
    content = [TextContent(text=text), *others] if text.strip() else [*others]
    if stop_reason == "maxTokens" and (calls_a_tool or not content):
        raise SamplingExecutionError(
            "token_limit",
            f"Its reply is empty or unusable: all {request.max_tokens} tokens went on thinking or "
            "on an unfinished tool call. Allow more, or use a model that need not think.",
        )
    if not content:
        raise SamplingExecutionError("empty_reply", "Its reply is empty. Try again.")

    shape = CreateMessageResultWithTools if request.tools else CreateMessageResult
    return shape.model_validate(
        {
            "role": "assistant",
            "content": content if request.tools else content[0],
            "model": reply.model,
            "stop_reason": "toolUse" if calls_a_tool else stop_reason,
        }
    )
