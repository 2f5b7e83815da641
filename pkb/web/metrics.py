"""`/metrics`: the totals of all workers, as Prometheus text."""

import json
import secrets
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

import httpx2
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from pkb.telemetry.exporters import HOW_TO_INSTALL
from pkb.web.records import Records
from pkb.web.settings import Settings

if TYPE_CHECKING:  # These come with the `telemetry` extra.
    from opentelemetry.sdk.metrics.export import InMemoryMetricReader, Metric


class Sample(NamedTuple):
    family: str
    kind: str
    help: str
    suffix: str
    labels: dict[str, str]
    value: float


def metrics_routes(
    settings: Settings,
    totals: "InMemoryMetricReader | None",
    others: list[str],
    http: httpx2.AsyncClient,
) -> list[Route]:
    """A scrape reaches one worker, which has all of them write down their totals, and adds up.

    What a dead worker wrote last stays in the sum. If a counter fell, Prometheus would take that
    for a restart and count everything again.
    """
    records, this_process = Records(settings.folder / "metrics.db"), secrets.token_hex(8)

    async def save(request: Request) -> Response:
        if totals is not None:
            records.put("totals", this_process, json.dumps(list(samples_in(totals))))
        return Response(status_code=204)

    async def scrape(request: Request) -> Response:
        if totals is None:
            return PlainTextResponse(f"Metrics are not installed. {HOW_TO_INSTALL}\n", 501)
        await save(request)
        for worker in others:
            with suppress(httpx2.TransportError):
                await http.post(f"{worker}/metrics/save", timeout=3)
        samples = [Sample(*each) for saved in records.all("totals") for each in json.loads(saved)]
        return Response(prometheus_text(samples), media_type="text/plain; version=0.0.4")

    return [Route("/metrics", scrape), Route("/metrics/save", save, methods=["POST"])]


def samples_in(totals: "InMemoryMetricReader") -> Iterator[Sample]:
    data = totals.get_metrics_data()
    for resource in data.resource_metrics if data else []:
        for scope in resource.scope_metrics:
            for metric in scope.metrics:
                if metric.name.startswith("pkb."):
                    yield from samples_of(metric)


def samples_of(metric: "Metric") -> Iterator[Sample]:
    from opentelemetry.sdk.metrics.export import HistogramDataPoint, NumberDataPoint

    name = metric.name.replace(".", "_") + ("_seconds" if metric.unit == "s" else "")
    about = metric.description or ""
    for point in metric.data.data_points:
        labels = {key: str(value) for key, value in (point.attributes or {}).items()}
        if isinstance(point, NumberDataPoint):
            yield Sample(name, "counter", about, "_total", labels, point.value)
        elif isinstance(point, HistogramDataPoint):
            bounds = [*(str(float(bound)) for bound in point.explicit_bounds), "+Inf"]
            for bound, count in zip(bounds, accumulate(point.bucket_counts), strict=True):
                yield Sample(name, "histogram", about, "_bucket", {**labels, "le": bound}, count)
            yield Sample(name, "histogram", about, "_count", labels, point.count)
            yield Sample(name, "histogram", about, "_sum", labels, point.sum)


def prometheus_text(samples: list[Sample]) -> bytes:
    """Add up the samples that share a name and labels."""
    from prometheus_client import Metric, generate_latest  # Not loaded until the first scrape.

    sums: dict[tuple[str, str, str], dict[tuple[str, str], float]] = defaultdict(
        lambda: defaultdict(float)
    )
    for each in samples:
        labels = json.dumps(each.labels, sort_keys=True)
        sums[each.family, each.help, each.kind][each.suffix, labels] += each.value

    class Families:
        def collect(self) -> Iterator[Metric]:
            for (name, about, kind), series in sorted(sums.items()):
                family = Metric(name, about, kind)
                for (suffix, labels), value in series.items():
                    family.add_sample(name + suffix, json.loads(labels), value)
                yield family

    return generate_latest(Families())
