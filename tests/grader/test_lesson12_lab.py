"""Lesson 12's weather server, its host, and the stand-in for Open-Meteo."""

import socket
import sys
from dataclasses import replace

import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.types import ErrorData

from grader.course import ROOT
from lessons.lesson12 import lab, open_meteo, stand_in, weather
from pkb.host.wire import HANDSHAKE, MODES, STATELESS

AMSTERDAM = "Amsterdam, The Netherlands: rain, 7.5 °C, wind 22 km/h; low 4.1 °C, high 8.3 °C."
POETS = {"openai": lab.scripted("First verse"), "anthropic": lab.scripted("Second verse")}
FIRST = "OpenAI poem, by scripted-openai:\nFirst verse"
SECOND = "Anthropic poem, by scripted-anthropic:\nSecond verse"

both_eras = pytest.mark.parametrize("mode", MODES.values())


@pytest.fixture(scope="module")
def service():
    with stand_in.running() as running:
        yield running


async def call(server, mode="auto", place="Amsterdam", sampling=None):
    async with Client(server, mode=mode, sampling_callback=sampling) as client:
        result = await client.call_tool("weather_poems", {"place": place})
    return result.content[0].text, result.is_error


def reply(*parts):
    return "\n".join([*parts, stand_in.CREDIT]), False


@both_eras
async def test_each_hint_gets_its_own_poet_and_the_forecast_is_fetched_once(
    service, mode, monkeypatch
):
    fetched, asked = [], []
    answer, route = stand_in.answer, lab.router(POETS)
    monkeypatch.setattr(stand_in, "answer", lambda *args: fetched.append(args) or answer(*args))

    async def sampling(context, params):
        asked.append(params)
        return await route(context, params)

    result = await call(weather.build(service), mode, sampling=sampling)
    assert result == reply(FIRST, SECOND, AMSTERDAM)
    assert [request.model_preferences.hints[0].name for request in asked] == list(POETS)
    assert all(AMSTERDAM in request.messages[0].content.text for request in asked)
    assert [url.partition("?")[0] for url, _ in fetched] == ["/v1/search", "/v1/forecast"]


@both_eras
@pytest.mark.parametrize(
    ("down", "poems"),
    [("openai", ["<no OpenAI poem>", SECOND]), ("anthropic", [FIRST, "<no Anthropic poem>"])],
)
async def test_one_poem_is_kept_when_the_other_fails(service, mode, down, poems):
    sampling = lab.router(POETS | {down: lab.overloaded})
    assert await call(weather.build(service), mode, sampling=sampling) == reply(*poems, AMSTERDAM)


async def test_a_host_that_answers_with_an_error_loses_the_call_in_the_stateless_era(service):
    async def sampling(context, params):
        if params.model_preferences.hints[0].name == "anthropic":
            return ErrorData(code=-32009, message="overloaded")
        return await lab.router(POETS)(context, params)

    server = weather.build(service)
    kept = reply(FIRST, "<no Anthropic poem>", AMSTERDAM)
    assert await call(server, MODES[HANDSHAKE], sampling=sampling) == kept
    async with Client(server, mode=MODES[STATELESS], sampling_callback=sampling) as client:
        with pytest.raises(MCPError, match="overloaded"):
            await client.call_tool("weather_poems", {"place": "Amsterdam"})


async def test_a_hint_that_matches_nothing_goes_to_the_default(service):
    text, _ = await call(weather.build(service), sampling=lab.router({"local": POETS["openai"]}))
    assert text.count("by scripted-local:") == 2


@both_eras
async def test_a_client_that_cannot_sample_still_gets_the_forecast(service, mode):
    expected = reply("<no OpenAI poem>", "<no Anthropic poem>", AMSTERDAM)
    assert await call(weather.build(service), mode) == expected


@pytest.mark.parametrize(
    ("place", "words"),
    [
        ("tromsø, Norway", "Tromsø, Norway: snow, 0 °C, wind unknown; low -6.2 °C, high 0.4 °C."),
        (
            "South Pole",
            "South Pole: sky unknown, unknown, wind unknown; low unknown, high unknown.",
        ),
    ],
)
async def test_null_values_and_missing_fields_are_not_mistaken_for_zero(service, place, words):
    assert await open_meteo.forecast(service, place) == words


@pytest.mark.parametrize("place", ["Atlantis", "A", "", "Amsterdam&count=0"])
async def test_an_unknown_place_is_a_tool_error_and_costs_no_sample(service, place, capsys):
    text, failed = await call(weather.build(service), place=place, sampling=lab.router(POETS))
    assert failed
    assert f"no place called {place!r}" in text
    assert "host:" not in capsys.readouterr().out


@pytest.mark.parametrize("status", stand_in.OUTAGES)
async def test_an_outage_is_a_tool_error_with_its_reason(service, status):
    with stand_in.running(outage=status) as down:
        text, failed = await call(weather.build(replace(service, forecast=down.forecast)))
    assert failed
    assert f"(HTTP {status}): {stand_in.OUTAGES[status]}" in text


async def test_a_service_that_is_gone_is_a_tool_error(service):
    with socket.socket() as deaf:  # It holds the port, and does not listen on it.
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1/search"
        text, failed = await call(weather.build(replace(service, geocoding=url)))
    assert failed
    assert "Could not reach Open-Meteo" in text


async def test_a_reply_that_is_not_json_is_a_tool_error(service, monkeypatch):
    monkeypatch.setattr(stand_in, "answer", lambda *args: (304, {}))  # A status without a body.
    text, failed = await call(weather.build(service))
    assert failed
    assert "is not JSON" in text


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("longitude=0", "required"),
        ("latitude=91&longitude=0", "within -90 to 90"),
        ("latitude=0&longitude=0&current=tempeture_2m", "tempeture_2m"),
        ("latitude=0&longitude=0&daily=temperature_2m_max", "Timezone"),
    ],
)
def test_the_stand_in_refuses_bad_input_in_the_documented_shape(service, query, reason):
    response = httpx2.get(f"{service.forecast}?{query}", trust_env=False)
    assert response.status_code == 400
    assert response.json().keys() == {"error", "reason"}
    assert reason in response.json()["reason"]


async def test_live_uses_the_real_service_and_credits_it(service, monkeypatch, capsys):
    live = replace(open_meteo.LIVE, geocoding=service.geocoding, forecast=service.forecast)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(open_meteo, "LIVE", live)
    monkeypatch.setattr(stand_in, "running", lambda: pytest.fail("The stand-in was started."))
    await lab.main("auto", live=True)
    credit = "Weather data by Open-Meteo.com: https://open-meteo.com/"
    assert capsys.readouterr().out.count(credit) == 3


async def test_the_server_runs_as_a_process():
    arguments = ["-m", "lessons.lesson12.weather"]
    process = StdioServerParameters(command=sys.executable, args=arguments, cwd=ROOT)
    assert await call(process, sampling=lab.router(POETS)) == reply(FIRST, SECOND, AMSTERDAM)
