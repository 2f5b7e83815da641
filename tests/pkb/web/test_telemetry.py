import json
import logging
import os
import sys

import anyio
import pytest
from mcp import MCPError, StdioServerParameters, stdio_client
from mcp.server.mcpserver import MCPServer
from mcp.types import ErrorData
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from pkb.telemetry.calls import observe
from pkb.telemetry.exporters import chosen
from pkb.telemetry.logs import without_values
from tests.pkb.web.messages import ERAS, HANDSHAKE, STATELESS, SUMMARY, connect
from tests.pkb.web.serving import environment, make_vault, serving, wait_for
from tests.pkb.web.stand_ins import stand_in

TOMATOES = {"note_id": "garden/tomatoes"}


@pytest.mark.parametrize("era", ERAS)
async def test_each_call_is_one_line_and_one_count(pkb, token, era):
    before, lines_before = pkb.metrics(), len(pkb.events("call"))
    async with connect(pkb.url, era, token, action="decline") as client:
        await client.call_tool("summarize_and_save", TOMATOES)
        await client.call_tool("summarize_all", {"folder": "garden"})
        await client.call_tool("read_note", {"note_id": "missing"})
        await client.read_resource("note:///garden/tiny")
        for name in ("summarize_all", "made_up"):
            with pytest.raises(MCPError):
                await client.call_tool(name, {})
    lines = pkb.events("call")[lines_before:]
    assert [(line["tool"], line["outcome"]) for line in lines] == [
        ("summarize_and_save", "ok"),
        ("summarize_all", "ok"),
        ("read_note", "tool_error"),
        ("resources/read", "ok"),
        ("summarize_all", "protocol_error"),
        ("unknown", "protocol_error"),
    ]
    assert lines[0]["rounds"] == (3 if era == STATELESS else 1)
    assert len({line["request_id"] for line in lines}) == len(lines)
    added = pkb.metrics() - before
    assert {name: count for name, count in added.items() if "_total" in name} == {
        "pkb_calls_total summarize_and_save": 1,
        "pkb_calls_total summarize_all": 2,
        "pkb_calls_total read_note": 1,
        "pkb_calls_total resources/read": 1,
        "pkb_calls_total unknown": 1,
        "pkb_errors_total tool_error read_note": 1,
        "pkb_errors_total protocol_error summarize_all": 1,
        "pkb_errors_total protocol_error unknown": 1,
        "pkb_samples_total client": 2,
        "pkb_forms_total decline": 1,
        "pkb_short_circuits_total": 1,
        "pkb_cap_refusals_total": 1,
    }
    assert added["pkb_call_duration_seconds_bucket +Inf summarize_all"] == 2
    timed = added["pkb_call_duration_seconds_sum summarize_and_save"]
    assert timed * 1000 == pytest.approx(lines[0]["duration_ms"], abs=0.01)


def test_a_round_with_bad_state_is_an_error_and_not_a_new_call(pkb, token):
    before = pkb.metrics()
    params = {"name": "summarize", "arguments": TOMATOES, "requestState": "stale"}
    pkb.send("tools/call", params, token=token)
    added = pkb.metrics() - before
    assert added["pkb_errors_total protocol_error summarize"] == 1
    assert added["pkb_calls_total summarize"] == 0
    assert pkb.events("call")[-1]["code"] == -32602


@pytest.mark.parametrize("era", ERAS)
async def test_a_call_that_the_client_gives_up_is_cancelled(capsys, era):
    server = MCPServer("test", log_level=None)
    observe(server)
    begun = anyio.Event()

    @server.tool()
    async def endless() -> None:
        begun.set()
        await anyio.sleep_forever()

    async with connect(server, era) as client, anyio.create_task_group() as tasks:
        tasks.start_soon(client.call_tool, "endless", {})
        await begun.wait()
        tasks.cancel_scope.cancel()
    outcomes = [json.loads(line)["outcome"] for line in capsys.readouterr().err.splitlines()]
    assert outcomes == ["cancelled"]


async def test_nothing_private_is_logged_counted_or_traced(tmp_path):
    async def refuse(context, params):
        return ErrorData(code=-1, message=f"I will not: {params.messages[0].content.text}")

    with stand_in() as collector:
        otel = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url}
        with serving(tmp_path, "--strategy", "stub", **otel) as pkb:
            token = pkb.token()
            for era in ERAS:
                async with connect(pkb.url, era, token, title="Zucchini") as client:
                    await client.call_tool("summarize_and_save", TOMATOES)
                    await client.call_tool("read_note", {"note_id": "garden/zucchini"})
                    await client.call_tool("read_note", {"zucchini": ["zucchini"]})
            async with connect(pkb.url, HANDSHAKE, token, sampling_callback=refuse) as client:
                assert (await client.call_tool("summarize", TOMATOES)).is_error
            async with connect(pkb.url, STATELESS, token, sampling_callback=None) as client:
                assert not (await client.call_tool("summarize", TOMATOES)).is_error
            pkb.call("zucchini", token)
            pkb.send("zucchini/list", token=token)
            pkb.send("resources/read", {"uri": "note:///zucchini"}, token=token)
            pkb.send("prompts/get", {"name": "zucchini"}, token=token)
            pkb.send("tools/list", token=token[:-4])
            pkb.http.get(f"{pkb.base}/zucchini?token={token}")
            metrics = pkb.metrics()
            wait_for(lambda: os.name == "posix" or len(spans_in(collector)) > 10)
    assert metrics["pkb_samples_total server"] == 1
    everything = f"{pkb.log} {metrics} {collector.posts}".lower()
    for secret in ("zucchini", "tomatoes", "garden", SUMMARY, token[-40:-4]):
        assert secret.lower() not in everything
    saves = [span for span in spans_in(collector) if span.name == "tools/call summarize_and_save"]
    lines = [line for line in pkb.events("call") if line["tool"] == "summarize_and_save"]
    assert [span.trace_id.hex() for span in saves] == [line["trace_id"] for line in lines]
    assert len(saves) == len(ERAS)


def spans_in(collector):
    bodies = [body for path, body in collector.posts if path == "/v1/traces"]
    return [
        span
        for body in bodies
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    ]


def test_another_modules_log_loses_its_values(caplog):
    title = "Zucchini"
    try:
        raise KeyError(title)
    except KeyError:
        logging.getLogger("mcp").exception("Cannot read %s", title)
        logging.getLogger("mcp").warning(f"Cannot read {title}")
    first, second = (json.dumps(without_values(record)) for record in caplog.records)
    assert title not in first + second
    assert json.loads(first)["message"] == "Cannot read %s"
    assert json.loads(first)["exception"] == "KeyError"
    assert json.loads(second)["at"].startswith("test_telemetry.py:")


async def stderr_of_a_call(tmp_path, *python_options, **variables):
    command = [*python_options, "-m", "pkb", "serve", "--vault", str(make_vault(tmp_path / "v"))]
    env = environment(tmp_path / "home", **variables)
    server = StdioServerParameters(command=sys.executable, args=command, env=env)
    parent = {"traceparent": f"00-{'ab' * 16}-{'cd' * 8}-01"}
    with (tmp_path / "stderr").open("w", encoding="utf-8") as errlog:
        async with connect(stdio_client(server, errlog), STATELESS) as client:
            assert not (await client.call_tool("summarize", TOMATOES, meta=parent)).is_error
            if "OTEL_TRACES_EXPORTER" in variables:
                wait_for(lambda: "span_id" in (tmp_path / "stderr").read_text(encoding="utf-8"))
    return (tmp_path / "stderr").read_text(encoding="utf-8").splitlines()


async def test_stdio_logs_its_calls_and_loads_no_exporter(tmp_path):
    lines = await stderr_of_a_call(tmp_path, "-X", "importtime")
    (call,) = [json.loads(line) for line in lines if not line.startswith("import time:")]
    assert {"request_id", "tool", "duration_ms", "outcome"} <= set(call)
    for unused in ("opentelemetry.sdk", "opentelemetry.exporter", "prometheus", "pkb.web.app"):
        assert not [line for line in lines if unused in line]


async def test_console_traces_stay_off_stdout_and_join_the_clients_trace(tmp_path):
    settings = {"OTEL_TRACES_EXPORTER": "console", "OTEL_BSP_SCHEDULE_DELAY": "50"}
    call, span = map(json.loads, await stderr_of_a_call(tmp_path, **settings))
    assert span["context"]["trace_id"] == f"0x{call['trace_id']}" == f"0x{'ab' * 16}"
    assert span["resource"]["attributes"]["service.name"] == "pkb"


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, set()),
        ({"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "x"}, {"otlp"}),
        ({"OTEL_EXPORTER_OTLP_METRICS_ENDPOINT": "x"}, set()),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "x", "OTEL_TRACES_EXPORTER": "none"}, set()),
        ({"OTEL_TRACES_EXPORTER": "OTLP, console,zipkin"}, {"otlp", "console"}),
    ],
)
def test_the_standard_settings_choose_the_exporters(monkeypatch, variables, expected):
    monkeypatch.setattr(os, "environ", variables)
    assert chosen("TRACES") == expected


def test_http_works_without_the_telemetry_extra(tmp_path):
    hide = "import sys; sys.modules['opentelemetry.sdk'] = sys.modules['prometheus_client'] = None"
    (tmp_path / "sitecustomize.py").write_text(hide, encoding="utf-8")
    with serving(tmp_path, PYTHONPATH=str(tmp_path), OTEL_TRACES_EXPORTER="console") as pkb:
        assert not pkb.call("list_notes", pkb.token()).json()["result"]["isError"]
        metrics = pkb.http.get(f"{pkb.base}/metrics")
    assert (metrics.status_code, "[telemetry]" in metrics.text) == (501, True)
    assert "[telemetry]" in pkb.events("telemetry")[0]["message"]
