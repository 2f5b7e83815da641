"""Lesson 10: logs, counters and traces that say what happened, and never what a note says.

Write each answer between its two scissor lines. To be graded: nox -s lesson10
"""

import json
import logging
import time
from collections.abc import Callable, Mapping, MutableMapping
from datetime import UTC, datetime
from typing import Any

import anyio
from mcp import MCPError
from mcp.server import (
    CallNext,
    HandlerResult,
    MCPMessage,
    OutgoingMiddleware,
    SendNext,
    ServerRequestContext,
)
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import INVALID_PARAMS
from opentelemetry import propagate
from opentelemetry.metrics import Meter
from opentelemetry.trace import SpanKind, StatusCode, Tracer
from pydantic import BaseModel

from pkb.asking import elicit, resumable, sample

log = logging.getLogger("pkb")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # --8<-- [start:json_lines]
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.msg if isinstance(record.msg, str) else type(record.msg).__name__,
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            while error.__cause__:
                error = error.__cause__
            line["exception"] = type(error).__name__
        return json.dumps(line)
        # --8<-- [end:json_lines]


def log_to_stderr() -> None:
    """Send every logger's records, the SDK's among them, through JsonLines. Call it at start-up."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)


class TagForm(BaseModel):
    tag: str


def build(
    notes: MutableMapping[str, str],
    meter: Meter,
    tracer: Tracer,
    clock: Callable[[], float] = time.perf_counter,
) -> MCPServer:
    calls = meter.create_counter("pkb.calls", description="Tool calls that have ended.")
    duration = meter.create_histogram("pkb.call.duration", unit="s")
    samples = meter.create_counter("pkb.samples", description="Replies from a model.")
    forms = meter.create_counter("pkb.forms", description="Forms that the user answered.")

    async def report_call(ctx: ServerRequestContext, call_next: CallNext) -> HandlerResult:
        # --8<-- [start:report_call]
        if ctx.method != "tools/call":
            return await call_next(ctx)
        tool, started = await tool_of(ctx), clock()

        def report(outcome: str) -> None:
            seconds, labels = clock() - started, {"tool": tool, "outcome": outcome}
            fields = {"request_id": ctx.request_id, **labels, "duration_ms": seconds * 1000}
            log.info("call", extra={"fields": fields})
            calls.add(1, labels)
            duration.record(seconds, {"tool": tool})

        try:
            result = await call_next(ctx)
        except anyio.get_cancelled_exc_class():
            report("cancelled")
            raise
        except Exception:
            report("protocol_error")
            raise
        match result:
            case {"resultType": "input_required"}:
                pass  # The call is not over. Its last round will report it.
            case {"isError": True}:
                report("tool_error")
            case _:
                report("ok")
        return result
        # --8<-- [end:report_call]

    async def trace_call(ctx: ServerRequestContext, call_next: CallNext) -> HandlerResult:
        # --8<-- [start:trace_call]
        if ctx.method != "tools/call":
            return await call_next(ctx)
        carrier = {key: value for key, value in (ctx.meta or {}).items() if isinstance(value, str)}
        with tracer.start_as_current_span(
            f"tools/call {await tool_of(ctx)}",
            context=propagate.extract(carrier),
            kind=SpanKind.SERVER,
            record_exception=False,  # Both of these would copy the error's message.
            set_status_on_exception=False,
        ) as span:
            try:
                result = await call_next(ctx)
            except Exception:
                span.set_status(StatusCode.ERROR)
                raise
            if isinstance(result, dict) and result.get("isError"):
                span.set_status(StatusCode.ERROR)
            return result
        # --8<-- [end:trace_call]

    async def count_answers(ctx: ServerRequestContext, call_next: CallNext) -> HandlerResult:
        # --8<-- [start:count_answers]
        def count(answer: Mapping[str, Any]) -> None:
            if "model" in answer:
                samples.add(1)
            elif "action" in answer:
                known = answer["action"] in ("accept", "decline", "cancel")
                forms.add(1, {"outcome": answer["action"] if known else "malformed"})

        async def count_reply(message: MCPMessage, send: SendNext) -> dict[str, Any]:
            answer = await send(message)
            count(answer)
            return answer

        # In the stateless era, answers come with the next round. Nobody has validated them yet.
        answers = (ctx.params or {}).get("inputResponses")
        for answer in answers.values() if isinstance(answers, dict) else ():
            if isinstance(answer, dict):
                count(answer)
        # In the handshake era, they are the replies to requests that we send.
        return await OutgoingMiddleware(count_reply)(ctx, call_next)
        # --8<-- [end:count_answers]

    async def tool_of(ctx: ServerRequestContext) -> str:
        """The name of the tool that is called, or "unknown" if the caller made it up."""
        name = (ctx.params or {}).get("name")
        return next((tool.name for tool in await mcp.list_tools() if tool.name == name), "unknown")

    mcp = MCPServer("pkb", log_level=None, middleware=[trace_call, report_call, count_answers])
    del mcp.middleware[0]  # The SDK's own tracing, whose spans repeat error messages.

    @mcp.tool()
    async def read_note(note_id: str) -> str:
        """Read a note."""
        if note_id not in notes:
            raise ToolError(f"There is no note {note_id!r}.")
        with tracer.start_as_current_span(
            "read file", record_exception=False, set_status_on_exception=False
        ):
            return notes[note_id]

    @mcp.tool()
    @resumable
    async def tag_note(note_id: str, ctx: Context) -> str:
        """Suggest a tag for a note, and add the one that the user settles on."""
        if note_id not in notes:
            raise MCPError(INVALID_PARAMS, f"unknown note id: {note_id}")
        idea = await sample(ctx, f"Suggest one tag for this note.\n\n{notes[note_id]}")
        answer = await elicit(ctx, f"The model suggests #{idea}. Which tag?", TagForm)
        if answer.action != "accept":
            return "left as it was"
        notes[note_id] += f" #{answer.data.tag}"
        return f"tagged: #{answer.data.tag}"

    return mcp
