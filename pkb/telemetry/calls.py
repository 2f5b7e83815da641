"""One log line, one count and one span for each call, however many rounds it takes."""

import json
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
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
from mcp.server.mcpserver import MCPServer
from mcp.server.request_state import RequestStateBoundary
from mcp.types import INTERNAL_ERROR, INVALID_PARAMS
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from opentelemetry import context, propagate, trace
from pydantic import ValidationError

from pkb.telemetry import instruments
from pkb.telemetry.logs import log_event

CALLS = {"tools/call", "resources/read", "prompts/get"}

tracer = trace.get_tracer("pkb")


@dataclass
class Call:
    """What we know of a call so far. Between rounds it rides in the sealed request state.

    So the server remembers nothing, and the next round may reach another worker.
    """

    tool: str
    started: float = field(default_factory=time.time)
    rounds: int = 1
    asked: dict[str, str] = field(default_factory=dict)  # The open questions: key to method.
    state: str | None = None  # The tool's own request state.


def observe(server: MCPServer) -> None:
    """Report every call to `server`."""
    tools: set[str] = set()

    async def name_of(ctx: ServerRequestContext) -> str:
        """Only a name of ours: a made-up one could be a title, and each would be a new series."""
        if ctx.method != "tools/call":
            return ctx.method
        name = str((ctx.params or {}).get("name"))
        if name not in tools:
            tools.update(tool.name for tool in await server.list_tools())
        return name if name in tools else "unknown"

    async def report_call(ctx: ServerRequestContext, call_next: CallNext) -> HandlerResult:
        if ctx.method not in CALLS or ctx.request_id is None:
            return await call_next(ctx)
        if ctx.params and ctx.params.get("requestState") is not None:
            call = resume(ctx.params)
            ctx = replace(ctx, params={**ctx.params, "requestState": call.state})
        else:
            call = Call(await name_of(ctx))
            instruments.calls.add(1, {"tool": call.tool})
        return await run_round(call, ctx, call_next)

    async def report_bad_state(ctx: ServerRequestContext, call_next: CallNext) -> HandlerResult:
        """A round whose state has expired is turned away before `report_call` can see it."""
        try:
            return await call_next(ctx)
        except MCPError as error:
            if error.data == {"reason": "invalid_request_state"}:
                call = Call(await name_of(ctx))
                finish(call, ctx, start_span(call, ctx), "protocol_error", error.code)
            raise

    # The SDK puts its own tracing first, then the boundary that seals request state. Its spans
    # repeat error messages, which name notes, and there is one for each round. Ours replace them.
    seal = [isinstance(each, RequestStateBoundary) for each in server.middleware].index(True)
    server.middleware[: seal + 1] = [report_bad_state, server.middleware[seal], report_call]


def resume(params: Mapping[str, Any]) -> Call:
    """Take up a call from its state, and count the answers that came with this round."""
    call = Call(**json.loads(params["requestState"]))
    answers = params.get("inputResponses")
    for key, method in call.asked.items():
        if isinstance(answers, dict) and isinstance(answers.get(key), dict):
            instruments.count_answer(method, answers[key])
    return replace(call, rounds=call.rounds + 1)


async def run_round(call: Call, ctx: ServerRequestContext, call_next: CallNext) -> HandlerResult:
    span = start_span(call, ctx)
    current = context.attach(trace.set_span_in_context(span))  # Spans made inside belong to it.
    try:
        if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS:
            result = await call_next(ctx)
        else:
            result = await OutgoingMiddleware(count_question)(ctx, call_next)
    except anyio.get_cancelled_exc_class():
        finish(call, ctx, span, "cancelled")
        raise
    except Exception as error:
        finish(call, ctx, span, "protocol_error", code_of(error))
        raise
    finally:
        context.detach(current)
    reply = result if isinstance(result, dict) else {}
    if reply.get("resultType") == "input_required":
        # This round's span is never ended, so never sent. The last round's covers the whole call.
        asked = {key: each["method"] for key, each in reply.get("inputRequests", {}).items()}
        paused = replace(call, asked=asked, state=reply.get("requestState"))
        return {**reply, "requestState": json.dumps(asdict(paused))}
    finish(call, ctx, span, "tool_error" if reply.get("isError") else "ok")
    return result


async def count_question(message: MCPMessage, send: SendNext) -> dict[str, Any]:
    """In the handshake era, a question is a request that we send in the middle of the call."""
    answer = await send(message)
    instruments.count_answer(message.method, answer)
    return answer


def code_of(error: Exception) -> int:
    if isinstance(error, MCPError):
        return error.code
    return INVALID_PARAMS if isinstance(error, ValidationError) else INTERNAL_ERROR


def start_span(call: Call, ctx: ServerRequestContext) -> trace.Span:
    parent = (ctx.meta or {}).get("traceparent")
    return tracer.start_span(
        call.tool if call.tool == ctx.method else f"{ctx.method} {call.tool}",
        context=propagate.extract({"traceparent": parent}) if isinstance(parent, str) else None,
        kind=trace.SpanKind.SERVER,
        attributes={"mcp.method.name": ctx.method, "mcp.protocol.version": ctx.protocol_version},
        start_time=int(call.started * 1e9),
    )


def finish(
    call: Call, ctx: ServerRequestContext, span: trace.Span, outcome: str, code: int | None = None
) -> None:
    seconds = max(0.0, time.time() - call.started)  # The wall clock can be set back.
    request_id = ctx.request_id[:64] if isinstance(ctx.request_id, str) else ctx.request_id
    fields: dict[str, Any] = {
        "request_id": request_id,
        "tool": call.tool,
        "duration_ms": round(seconds * 1000, 2),
        "outcome": outcome,
        "rounds": call.rounds,
    }
    if code is not None:
        fields["code"] = code
    instruments.duration.record(seconds, {"tool": call.tool})
    if outcome not in ("ok", "cancelled"):
        instruments.errors.add(1, {"tool": call.tool, "outcome": outcome})
        span.set_status(trace.StatusCode.ERROR)
    if span.is_recording():
        span.set_attributes({f"pkb.{name}": value for name, value in fields.items()})
        fields["trace_id"] = trace.format_trace_id(span.get_span_context().trace_id)
    span.end()
    log_event("call", **fields)
