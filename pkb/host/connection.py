"""A connection to one server, with its questions passed to the model and the user."""

import math
from collections.abc import Callable
from contextlib import AsyncExitStack
from importlib.metadata import version
from typing import Self

from mcp import Client, MCPError
from mcp.client import ClientRequestContext, Transport
from mcp.shared.exceptions import SessionNotFoundError
from mcp.types import (
    CallToolResult,
    CreateMessageRequestParams,
    CreateMessageResult,
    ElicitRequestParams,
    ElicitResult,
    ErrorData,
    Implementation,
    SamplingCapability,
    SamplingToolsCapability,
    TextContent,
    Tool,
)

from pkb.host import forms
from pkb.host.errors import HostError, explain
from pkb.host.progress import progress_lines
from pkb.host.sampling import Sampler
from pkb.host.terminal import Terminal, one_line
from pkb.host.wire import MODES, STATELESS
from pkb.models.errors import EXECUTION_FAILED
from pkb.models.strategy import Reply

SECONDS_TO_ANSWER = 120  # For all but a tool call. The first request also waits for the start-up.
MOST_PAGES = 1000
ROUNDS_FOR_FORMS = 50
IS_IT_MCP = "Check that it is an MCP server, and read its log. Its URL usually ends in /mcp."
# In the stateless era an error never reaches the server. This does, so one provider's failure
# need not throw away what another was paid for.
NO_SAMPLE = CreateMessageResult(
    role="assistant", content=TextContent(text=""), model="none", stop_reason="error"
)


class Connection:
    """Use it with `async with`. `transport` makes a new transport each time it is called."""

    client: Client
    tools: dict[str, Tool]

    def __init__(
        self,
        transport: Callable[[], Transport],
        terminal: Terminal,
        sampler: Sampler,
        era: str | None = None,
    ) -> None:
        self.terminal = terminal
        self.sampler = sampler
        self._transport = transport
        self._era = era
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            try:
                self.client = await stack.enter_async_context(self._new_client())
            except* MCPError as errors:
                raise HostError(f"Could not connect. {explain(errors)}\n{IS_IT_MCP}") from None
            if self._era == STATELESS and self.client.protocol_version != STATELESS:
                raise HostError(f"This server does not speak {STATELESS}. Leave out --era.")
            self.tools = await self._list_tools()
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self._stack.aclose()

    async def call(self, name: str, arguments: dict[str, object]) -> CallToolResult:
        try:
            return await self._call(name, arguments)
        except SessionNotFoundError:
            # In the handshake era a session belongs to one sign-in, and granting another scope
            # starts a new one. The server refused the call unrun, so it is safe to repeat.
            await self.__aexit__()
            await self.__aenter__()
            return await self._call(name, arguments)

    async def _call(self, name: str, arguments: dict[str, object]) -> CallToolResult:
        return await self.client.call_tool(
            name,
            arguments,
            read_timeout_seconds=math.inf,
            progress_callback=progress_lines(self.terminal),
        )

    def _new_client(self) -> Client:
        return Client(
            self._transport(),
            mode=MODES[self._era or STATELESS],  # The stateless mode falls back to a handshake.
            client_info=Implementation(name="pkb", version=version("pkb-course")),
            sampling_callback=self._sample,
            sampling_capabilities=SamplingCapability(tools=SamplingToolsCapability()),
            elicitation_callback=self._elicit,
            read_timeout_seconds=SECONDS_TO_ANSWER,
            # The SDK's own limit would stop a call that the budget still allows.
            input_required_max_rounds=self.sampler.budget.max_calls + ROUNDS_FOR_FORMS,
        )

    async def _list_tools(self) -> dict[str, Tool]:
        tools: dict[str, Tool] = {}
        if self.client.server_capabilities.tools is None:
            return tools
        cursor = None
        for _ in range(MOST_PAGES):
            page = await self.client.list_tools(cursor=cursor)
            tools |= {tool.name: tool for tool in page.tools}
            if not (cursor := page.next_cursor):
                return tools
        raise HostError(f"The server's list of tools did not end within {MOST_PAGES} pages.")

    async def _sample(
        self, context: ClientRequestContext, params: CreateMessageRequestParams
    ) -> Reply | ErrorData:
        reply = await self.sampler.answer(_who_asks(context), params)
        if not isinstance(reply, ErrorData):
            return reply
        stateless = context.session.protocol_version == STATELESS
        one_of_several_failed = reply.code == EXECUTION_FAILED and self.sampler.router.has_several
        if stateless and not one_of_several_failed:
            return reply  # This ends the call, and is shown then.
        # The server may carry on without its sample, and never say why.
        self.terminal.say(f"{_who_asks(context)} got no sample: {reply.message}")
        return NO_SAMPLE if stateless else reply

    async def _elicit(
        self, context: ClientRequestContext, params: ElicitRequestParams
    ) -> ElicitResult:
        return await forms.answer(self.terminal, _who_asks(context), params)


def _who_asks(context: ClientRequestContext) -> str:
    info = context.session.server_info
    return f'The server "{one_line(info.name, 40)}"' if info else "The server"
