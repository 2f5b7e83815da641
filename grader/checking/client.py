"""The scripted client: the SDK's real client, with a script for the model and the person."""

import reprlib
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any

import anyio.lowlevel
from mcp import Client, MCPError
from mcp.types import (
    CallToolResult,
    CreateMessageRequestParams,
    CreateMessageResult,
    ElicitRequestParams,
    ElicitResult,
    ErrorData,
    ImageContent,
    TextContent,
)

from grader.checking.check import expect
from grader.checking.made import Made
from pkb.host.wire import Frame

ModelReply = str | ImageContent | ErrorData
FormAnswer = ElicitResult | ErrorData

DECLINE = ElicitResult(action="decline")
CANCEL = ElicitResult(action="cancel")

_brief = reprlib.Repr()
_brief.maxstring = 300


def accept(**content: Any) -> ElicitResult:
    return ElicitResult(action="accept", content=content)


@dataclass(frozen=True)
class Reply:
    """How a tool call ended: with a `result`, which may be a tool error, or a JSON-RPC `error`."""

    result: CallToolResult | None = None
    error: ErrorData | None = None

    @property
    def ok(self) -> bool:
        return self.result is not None and not self.result.is_error

    @property
    def is_tool_error(self) -> bool:
        return self.result is not None and self.result.is_error

    @property
    def code(self) -> int | None:
        return self.error.code if self.error else None

    @property
    def data(self) -> Any:
        """The structured content."""
        return self.result.structured_content if self.result else None

    @property
    def text(self) -> str:
        """The text of the result, or the message of the error."""
        if self.error:
            return self.error.message
        blocks = self.result.content if self.result else []
        return "\n".join(block.text for block in blocks if isinstance(block, TextContent))

    def __str__(self) -> str:
        """Words that fit after "the reply was"."""
        if self.error:
            return f"the JSON-RPC error {self.code} {_brief.repr(self.text)}"
        return ("the tool error " if self.is_tool_error else "") + _brief.repr(self.text)


@dataclass(frozen=True)
class Sample:
    """A sampling request, and what the scripted model said to it."""

    request: CreateMessageRequestParams
    reply: ModelReply

    @property
    def prompt(self) -> str:
        """The text of all the messages, without the system prompt."""
        blocks = [block for message in self.request.messages for block in message.content_as_list]
        return "\n".join(block.text for block in blocks if isinstance(block, TextContent))


class ScriptedClient:
    """Past the end of the script, the model makes up new text and the person cancels."""

    sdk: Client  # For everything but a plain tool call.

    def __init__(
        self,
        made: Made,
        replies: Iterable[ModelReply],
        answers: Iterable[FormAnswer],
        while_asked: Callable[[], Awaitable[None]] | None,
    ) -> None:
        self._made = made
        self._replies = iter(replies)
        self._answers = iter(answers)
        self._while_asked = while_asked or anyio.lowlevel.checkpoint
        self._in_flight = 0
        self.samples: list[Sample] = []
        self.forms: list[ElicitRequestParams] = []
        self.peak = 0  # The most sampling requests that were open at once.
        self.frames: list[Frame] = []

    async def attempt(self, tool: str, /, **arguments: Any) -> Reply:
        """Call a tool that may well refuse."""
        try:
            return Reply(result=await self.sdk.call_tool(tool, arguments))
        except MCPError as refusal:
            return Reply(error=refusal.error)

    async def call(self, tool: str, /, **arguments: Any) -> Reply:
        """Call a tool, and fail the check unless it succeeds."""
        reply = await self.attempt(tool, **arguments)
        expect(reply.ok, f"{tool} should have succeeded, but the reply was {reply}.")
        return reply

    async def sample(
        self, context: object, params: CreateMessageRequestParams
    ) -> CreateMessageResult | ErrorData:
        reply = next(self._replies, self._made.text(40))
        self.samples.append(Sample(params, reply))
        self._in_flight += 1
        self.peak = max(self.peak, self._in_flight)
        try:
            await self._while_asked()
        finally:
            self._in_flight -= 1
        if isinstance(reply, ErrorData):
            return reply
        content = TextContent(text=reply) if isinstance(reply, str) else reply
        return CreateMessageResult(role="assistant", content=content, model="scripted")

    async def elicit(self, context: object, params: ElicitRequestParams) -> FormAnswer:
        self.forms.append(params)
        await self._while_asked()
        return next(self._answers, CANCEL)
