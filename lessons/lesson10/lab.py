"""Lesson 10's lab: watch a server in the obvious way, and see what is wrong with that."""

import logging
from typing import Any

import anyio
from mcp import Client
from mcp.server import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ElicitRequestParams, ElicitResult
from opentelemetry.metrics import Meter
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from pydantic import BaseModel

from pkb.asking import elicit, resumable


class Confirmation(BaseModel):
    sure: bool


# --8<-- [start:server]
def build(notes: dict[str, str], meter: Meter) -> MCPServer:
    requests = meter.create_counter("lab.requests")

    async def watch(ctx: ServerRequestContext, call_next: CallNext) -> HandlerResult:
        result = await call_next(ctx)
        if ctx.method == "tools/call" and isinstance(result, dict):
            requests.add(1, {"era": ctx.protocol_version})
            shown = {key: result[key] for key in ("resultType", "isError") if key in result}
            print(f"  middleware: request {ctx.request_id} gave {shown}")
        return result

    mcp = MCPServer("pkb", middleware=[watch], log_level=None)

    @mcp.tool()
    @resumable
    async def delete_note(note_id: str, ctx: Context) -> str:
        """Delete a note, if the user is sure."""
        if note_id not in notes:
            raise ToolError(f"There is no note {note_id!r}.")
        answer = await elicit(ctx, f"Delete {note_id}?", Confirmation)
        if answer.action == "accept" and answer.data.sure:
            del notes[note_id]
            return "deleted"
        return "kept"

    return mcp
    # --8<-- [end:server]


class ShowRecord(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(f"  SDK log:    msg  = {record.msg!r}\n              args = {record.args}")


async def person(context: object, params: ElicitRequestParams) -> ElicitResult:
    return ElicitResult(action="accept", content={"sure": True})


async def main(mode: str) -> None:
    sdk_log = logging.getLogger("mcp.server.mcpserver.server")
    sdk_log.handlers, sdk_log.propagate = [ShowRecord()], False
    sdk_log.setLevel(logging.INFO)
    try:
        await two_calls(mode)
    finally:
        sdk_log.handlers, sdk_log.propagate = [], True
        sdk_log.setLevel(logging.NOTSET)


async def two_calls(mode: str) -> None:
    # --8<-- [start:client]
    reader = InMemoryMetricReader()  # In production, an exporter for Prometheus or OTLP.
    meter = MeterProvider([reader]).get_meter("lab")
    server = build({"biopsy-results": "Call the clinic on Monday."}, meter)
    async with Client(
        server, mode=mode, elicitation_callback=person, validate_tool_results=False
    ) as client:
        for attempt in ("First", "Second"):
            print(f"{attempt} call:")
            await client.call_tool("delete_note", {"note_id": "biopsy-results"})
    # --8<-- [end:client]
    metrics: Any = reader.get_metrics_data()
    for point in metrics.resource_metrics[0].scope_metrics[0].metrics[0].data.data_points:
        print(f"lab.requests {point.attributes} = {point.value}")


if __name__ == "__main__":
    anyio.run(main, "auto")
