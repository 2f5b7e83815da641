"""The OpenTelemetry SDK, which turns recordings into exports. It needs the `telemetry` extra."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from opentelemetry.metrics import set_meter_provider
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import (
    ConsoleMetricExporter,
    InMemoryMetricReader,
    MetricExporter,
    PeriodicExportingMetricReader,
)
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import (
    BatchSpanProcessor,
    ConsoleSpanExporter,
    SpanExporter,
    SpanExportResult,
)
from opentelemetry.trace import Status, set_tracer_provider


@contextmanager
def providers(traces: set[str], metrics: set[str]) -> Iterator[InMemoryMetricReader]:
    """Install the named exporters, and send what is left when the block ends."""
    resource = Resource.create()
    if str(resource.attributes.get("service.name")).startswith("unknown_service"):
        resource = resource.merge(Resource({"service.name": "pkb"}))
    totals = InMemoryMetricReader()
    readers = [PeriodicExportingMetricReader(metric_exporter(name)) for name in metrics]
    with ExitStack() as stack:
        meters = MeterProvider(metric_readers=[totals, *readers], resource=resource)
        set_meter_provider(meters)
        stack.callback(meters.shutdown)
        if traces:
            tracers = TracerProvider(resource=resource)
            for name in traces:
                tracers.add_span_processor(BatchSpanProcessor(WithoutMessages(span_exporter(name))))
            set_tracer_provider(tracers)
            stack.callback(tracers.shutdown)
        yield totals


def span_exporter(name: str) -> SpanExporter:
    if name == "console":
        return ConsoleSpanExporter(
            out=sys.stderr, formatter=lambda span: span.to_json(indent=None) + "\n"
        )
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

    return OTLPSpanExporter()


def metric_exporter(name: str) -> MetricExporter:
    if name == "console":
        return ConsoleMetricExporter(
            out=sys.stderr, formatter=lambda data: data.to_json(indent=None) + "\n"
        )
    from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter

    return OTLPMetricExporter()


class WithoutMessages(SpanExporter):
    """Drops the error text from spans. The SDK records a client's, which may quote our prompt."""

    def __init__(self, exporter: SpanExporter) -> None:
        self.exporter = exporter

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        return self.exporter.export([self.copy(span) for span in spans])

    def shutdown(self) -> None:
        self.exporter.shutdown()

    @staticmethod
    def copy(span: ReadableSpan) -> ReadableSpan:
        return ReadableSpan(
            name=span.name,
            context=span.context,
            parent=span.parent,
            resource=span.resource,
            attributes=span.attributes,
            kind=span.kind,
            status=Status(span.status.status_code),
            start_time=span.start_time,
            end_time=span.end_time,
            instrumentation_scope=span.instrumentation_scope,
        )
