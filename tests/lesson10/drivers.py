"""Run the student's server with real logging and OpenTelemetry. This runs in their process."""

import json
import logging
import os
import sys
from collections import UserDict
from contextlib import contextmanager

import anyio
from opentelemetry.metrics import NoOpMeter
from opentelemetry.trace import NoOpTracer

from grader.student import bridge
from pkb.host.wire import in_memory


class Disk(UserDict):
    """Notes that take `delay` seconds to read, on a clock that moves for no other reason."""

    def __init__(self, notes, delay, damaged):
        super().__init__(notes)
        self.now, self.delay, self.damaged = 5000.0, delay, damaged

    def __getitem__(self, note_id):
        self.now += self.delay
        if note_id == self.damaged:
            raise OSError(f"cannot read {note_id}") from UnicodeError(self.data[note_id])
        return self.data[note_id]


@contextmanager
def logging_to_stderr(homework):
    """`logging` would print a formatter's exception and carry on. Here it fails the check."""
    errors = []
    homework.log_to_stderr()
    for handler in logging.root.handlers:
        handler.handleError = lambda record: errors.append(sys.exception())
    yield
    if errors:
        raise errors[0]


def metering():
    # Each half of OpenTelemetry's SDK is slow to import, and most tasks need only one.
    from opentelemetry.sdk.metrics import MeterProvider
    from opentelemetry.sdk.metrics.export import InMemoryMetricReader
    from opentelemetry.sdk.resources import Resource

    def points():
        data = reader.get_metrics_data()
        scopes = data.resource_metrics[0].scope_metrics if data else []
        return [
            {"name": metric.name, **json.loads(point.to_json())}
            for scope in scopes
            for metric in scope.metrics
            for point in metric.data.data_points
        ]

    reader = InMemoryMetricReader()
    return MeterProvider([reader], Resource({}), shutdown_on_exit=False).get_meter("pkb"), points


def tracing():
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    def spans():
        return [json.loads(span.to_json()) for span in exporter.get_finished_spans()]

    exporter = InMemorySpanExporter()
    provider = TracerProvider(resource=Resource({}), shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    return provider.get_tracer("pkb"), spans


async def serve(homework, line, notes, signals, delay=0, damaged=None, on_hold=None):
    """Serve until the client hangs up, and return what `Seen` holds, of the `signals` named."""
    for name in [name for name in os.environ if name.startswith("OTEL_")]:
        del os.environ[name]  # The student's own settings must not change their grade.
    meter, points = metering() if "metrics" in signals else (NoOpMeter("pkb"), list)
    tracer, spans = tracing() if "spans" in signals else (NoOpTracer(), list)
    disk = Disk(notes, delay, damaged)
    server = homework.build(disk, meter, tracer, lambda: disk.now)

    async def hold() -> None:
        await on_hold()
        await anyio.sleep_forever()

    async def outermost(ctx, call_next):
        try:
            return await call_next(ctx)
        except anyio.get_cancelled_exc_class():
            cancelled.append(ctx.method)
            raise

    cancelled = []
    if on_hold:
        server.add_tool(hold)
        server.middleware.insert(0, outermost)
    sdk_log = logging.getLogger("mcp")
    sdk_log.propagate = "sdk_log" in signals
    try:
        with logging_to_stderr(homework):
            await bridge.carry(line, in_memory(server))
    finally:
        sdk_log.propagate = False
    return {"points": points(), "spans": spans(), "cancelled": cancelled}


async def log_record(homework, error=None, **attributes):
    """Log one record, as another library might. With `error`, as `log.exception(error)` does."""
    record = logging.makeLogRecord(attributes)
    record.levelname = logging.getLevelName(record.levelno)
    if error:
        record.msg = PermissionError(error)
        record.exc_info = PermissionError, record.msg, None
    with logging_to_stderr(homework):
        logging.root.handle(record)
