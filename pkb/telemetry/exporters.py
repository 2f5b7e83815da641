"""Decide from the standard `OTEL_*` settings what to send where. Unused, it imports nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pkb.telemetry.logs import log_event

if TYPE_CHECKING:
    from opentelemetry.sdk.metrics.export import InMemoryMetricReader

HOW_TO_INSTALL = 'In the course folder, run: pip install ".[telemetry]"'


@contextmanager
def exporting(*, keep_metrics: bool = False) -> Iterator["InMemoryMetricReader | None"]:
    """Export while the block runs. With `keep_metrics`, gives the running totals, if it can."""
    traces, metrics = chosen("TRACES"), chosen("METRICS")
    if not (traces or metrics or keep_metrics):
        yield None
        return
    try:
        from pkb.telemetry.providers import providers
    except ModuleNotFoundError:
        if traces or metrics:
            warn(f"OTEL_* is set, but nothing can be sent. {HOW_TO_INSTALL}")
    else:
        with providers(traces, metrics) as totals:
            yield totals
        return
    yield None


def chosen(signal: str) -> set[str]:
    """The exporters for TRACES or METRICS. An endpoint alone means OTLP; nothing means none."""

    def otlp(name: str) -> str | None:
        prefix = "OTEL_EXPORTER_OTLP"
        return os.environ.get(f"{prefix}_{signal}_{name}") or os.environ.get(f"{prefix}_{name}")

    setting = os.environ.get(f"OTEL_{signal}_EXPORTER") or ("otlp" if otlp("ENDPOINT") else "none")
    names = {name.strip().lower() for name in setting.split(",")} - {"none"}
    if signal == "METRICS":
        names -= {"prometheus"}  # /metrics is always there.
    if unknown := names - {"otlp", "console"}:
        warn(f"OTEL_{signal}_EXPORTER: pkb has no {min(unknown)}. Use otlp, console or none.")
    if "otlp" in names and otlp("PROTOCOL") not in (None, "http/protobuf"):
        warn("pkb sends OTLP as http/protobuf only. Use the collector's HTTP port, usually 4318.")
    return names - unknown


def warn(advice: str) -> None:
    # Not an error: these settings are often made for a whole machine, with other programs in mind.
    log_event("telemetry", "warning", message=advice)
