"""Another right answer: `finally`, spans ended by hand, and a branch for each era."""

import asyncio
import json
import logging
import time
from collections.abc import Callable, MutableMapping
from datetime import UTC, datetime
from typing import Any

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
from opentelemetry.trace import SpanKind, StatusCode, Tracer, use_span
from pydantic import BaseModel

from pkb.asking import elicit, resumable, sample

log = logging.getLogger("pkb")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        when = datetime.fromtimestamp(record.created, tz=UTC)
        line = dict(vars(record).get("fields") or {})
        line["time"] = when.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        line["level"] = record.levelname.casefold()
        line["logger"] = record.name
        line["message"] = record.msg if type(record.msg) is str else record.msg.__class__.__name__
        error = record.exc_info[1] if record.exc_info else None
        while error is not None:
            line["exception"], error = error.__class__.__name__, error.__cause__
        return json.dumps(line, sort_keys=True, ensure_ascii=False)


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
        began = clock()
        outcome: str | None = "protocol_error"
        tool = await tool_of(ctx)
        try:
            result = await call_next(ctx)
            reply = result if isinstance(result, dict) else {}
            outcome = "tool_error" if reply.get("isError") else "ok"
            if reply.get("resultType") == "input_required":
                outcome = None
            return result
        except asyncio.CancelledError:
            outcome = "cancelled"
            raise
        finally:
            if outcome and ctx.method == "tools/call":
                took = clock() - began
                duration.record(took, attributes={"tool": tool})
                calls.add(1, attributes={"outcome": outcome, "tool": tool})
                fields = {
                    "era": ctx.protocol_version,
                    "tool": tool,
                    "outcome": outcome,
                    "request_id": ctx.request_id,
                    "duration_ms": round(took * 1000),
                }
                log.info("call", extra={"fields": fields})

    async def trace_call(ctx: ServerRequestContext, call_next: CallNext) -> HandlerResult:
        if ctx.method != "tools/call":
            return await call_next(ctx)
        try:
            parent = propagate.extract(ctx.meta or {})
        except TypeError:
            parent = None
        span = tracer.start_span("tools/call " + await tool_of(ctx), parent, SpanKind.SERVER)
        span.set_attribute("mcp.method.name", ctx.method)
        good = False
        try:
            with use_span(span, record_exception=False, set_status_on_exception=False):
                result = await call_next(ctx)
            good = not (isinstance(result, dict) and result.get("isError"))
            return result
        finally:
            span.set_status(StatusCode.OK if good else StatusCode.ERROR)
            span.end()

    async def count_answers(ctx: ServerRequestContext, call_next: CallNext) -> HandlerResult:
        def count(answer: object) -> None:
            match answer:
                case {"action": "accept" | "decline" | "cancel" as action}:
                    forms.add(1, {"outcome": action})
                case {"action": _}:
                    forms.add(1, {"outcome": "malformed"})
                case {"model": _}:
                    samples.add(1, {})

        async def watch(message: MCPMessage, send: SendNext) -> dict[str, Any]:
            count(reply := await send(message))
            return reply

        match ctx.params:
            case {"inputResponses": dict(answers)}:
                for answer in answers.values():
                    count(answer)
        if ctx.protocol_version == "2026-07-28":
            return await call_next(ctx)
        return await OutgoingMiddleware(watch)(ctx, call_next)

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
