"""The scripted server, for homework that is a client. It stays in the check's process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import anyio
from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.types import (
    CallToolRequestParams,
    CallToolResult,
    ClientCapabilities,
    CreateMessageRequest,
    CreateMessageResult,
    ElicitRequest,
    ElicitResult,
    ErrorData,
    InputRequiredResult,
    ListToolsResult,
    PaginatedRequestParams,
    TextContent,
    Tool,
)

from grader.checking.check import expect
from grader.checking.homework import Driver, Homework
from grader.student import bridge
from grader.student.link import Line
from pkb.host.wire import STATELESS, Frame, recorded

Question = CreateMessageRequest | ElicitRequest


@dataclass(frozen=True)
class Answer:
    """What became of a question: the `result` that the server got, or the client's `error`."""

    result: Any = None
    error: ErrorData | None = None

    @property
    def code(self) -> int | None:
        return self.error.code if self.error else None

    @property
    def text(self) -> str | None:
        """The text of a sample."""
        content = getattr(self.result, "content", None)
        return content.text if isinstance(content, TextContent) else None

    def __str__(self) -> str:
        """Words that fit after "the answer was"."""
        if self.error:
            return f"the error {self.code} {self.error.message!r}"
        if isinstance(self.result, ElicitResult):
            return f"{self.result.action} with the content {self.result.content}"
        return f"a sample with the text {self.text!r}"


async def ask(
    ctx: ServerRequestContext[Any], call: CallToolRequestParams, question: Question
) -> Any:
    """The answer to a call's one question, or the `InputRequiredResult` that will fetch it."""
    if ctx.protocol_version != STATELESS:
        shape = ElicitResult if isinstance(question, ElicitRequest) else CreateMessageResult
        return await ctx.session.send_request(question, shape)
    if call.input_responses:
        return call.input_responses["question"]
    return InputRequiredResult(input_requests={"question": question})


async def serve(line: Line, server: Server[Any], frames: list[Frame]) -> None:
    """Run a server straight on a line, which costs far less than carrying it to another stream."""
    # Both taps are on the one two-way stream. They differ only in the sender that they record.
    async with recorded(bridge.transport(line), frames) as (from_server, from_client):
        await server.run(from_client, from_server, server.create_initialization_options())


class ScriptedServer:
    """Lists `tools`, `page_size` at a time, and answers a call to one from `results`."""

    def __init__(
        self,
        tools: Sequence[Tool] = (),
        results: Mapping[str, CallToolResult | ErrorData] | None = None,
        page_size: int = 100,
    ) -> None:
        self._tools = tools
        self._results = results or {}
        self._page_size = page_size
        self._questions: list[Question] = []
        self._answers: dict[int, Any] = {}
        self._era: str | None = None
        self.calls: list[tuple[str, dict[str, Any]]] = []
        self.capabilities: ClientCapabilities | None = None

    async def run(self, homework: Homework, driver: Driver, *args: Any) -> Any:
        """Serve `driver(homework, line, mode, *args)` until it returns."""
        line = Line()
        server = Server("scripted", on_list_tools=self._list, on_call_tool=self._call)
        result = homework.run(driver, line, homework.mode, *args)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(serve, line, server, homework.frames)
            await result
            await line.aclose()
        expect(
            self._era in (None, homework.era),
            f"With mode={homework.mode!r} the client must speak {homework.era}, not {self._era}.",
            why="The caller chooses the era. Pass `mode` on to the Client.",
        )
        return result.result()

    async def put(
        self, homework: Homework, driver: Driver, batches: Sequence[Sequence[Question]], *args: Any
    ) -> list[Answer]:
        """Put questions to the student's client; those of one batch are all open at once.

        The driver gets the size of each batch before `args`, and returns `hosting.be_asked(...)`.
        """
        self._questions = [question for batch in batches for question in batch]
        errors = await self.run(homework, driver, [len(batch) for batch in batches], *args)
        return [
            Answer(result=self._answers[number])
            if number in self._answers
            else Answer(error=ErrorData.model_validate(errors[number]))
            for number in range(len(self._questions))
        ]

    async def _list(
        self, ctx: ServerRequestContext[Any], params: PaginatedRequestParams | None
    ) -> ListToolsResult:
        start = int(params.cursor) if params and params.cursor else 0
        end = start + self._page_size
        more = str(end) if end < len(self._tools) else None
        return ListToolsResult(tools=list(self._tools[start:end]), next_cursor=more)

    async def _call(
        self, ctx: ServerRequestContext[Any], call: CallToolRequestParams
    ) -> CallToolResult | InputRequiredResult:
        self._era, self.capabilities = ctx.protocol_version, ctx.session.client_capabilities
        self.calls.append((call.name, call.arguments or {}))
        if self._questions:
            number = (call.arguments or {})["number"]
            answer = await ask(ctx, call, self._questions[number])
            if isinstance(answer, InputRequiredResult):
                return answer
            self._answers[number] = answer
        result = self._results.get(call.name, CallToolResult(content=[]))
        if isinstance(result, ErrorData):
            raise MCPError.from_error_data(result)
        return result
