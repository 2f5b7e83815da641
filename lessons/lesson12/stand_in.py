"""A stand-in for Open-Meteo on this machine: its documented replies and errors, made-up weather.

It knows three places and five variables, and the one day that it forecasts never ends.
"""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from lessons.lesson12.open_meteo import Service

Query = dict[str, str]
Body = dict[str, Any]

CREDIT = "Made-up weather, from a stand-in for Open-Meteo.com: https://open-meteo.com/"

# The geocoder leaves empty fields out: the third place has no country, and a longitude of zero.
PLACES: list[Body] = [
    {"name": "Amsterdam", "latitude": 52.37, "longitude": 4.89, "country": "The Netherlands"},
    {"name": "Tromsø", "latitude": 69.65, "longitude": 18.96, "country": "Norway"},
    {"name": "South Pole", "latitude": -90.0},
]
UNITS = {
    "current": {"temperature_2m": "°C", "weather_code": "wmo code", "wind_speed_10m": "km/h"},
    "daily": {"temperature_2m_min": "°C", "temperature_2m_max": "°C"},
}
# By latitude, in the order of UNITS. Anywhere else every value is null, as any value may be.
WEATHER: dict[float, list[float | None]] = {
    52.37: [7.5, 61, 22.0, 4.1, 8.3],
    69.65: [0.0, 71, None, -6.2, 0.4],
}
OUTAGES = {
    429: "Minutely API request limit exceeded. Please try again in one minute.",
    503: "The service is overloaded.",
}


def search(query: Query) -> Body:
    name = query.get("name", "").partition(",")[0].strip().casefold()
    count = int(query.get("count", "10"))
    if not 1 <= count <= 100:
        raise ValueError("Parameter count must be between 1 and 100.")
    found = [p for p in PLACES if len(name) >= 2 and p["name"].casefold().startswith(name)]
    return {"results": found[:count]} if found else {}


def forecast(query: Query) -> Body:
    if not {"latitude", "longitude"} <= query.keys():
        raise ValueError("Parameters latitude and longitude are required.")
    latitude, longitude = float(query["latitude"]), float(query["longitude"])
    if abs(latitude) > 90 or abs(longitude) > 180:
        raise ValueError("Latitude must be within -90 to 90, and longitude within -180 to 180.")
    if "daily" in query and "timezone" not in query:
        raise ValueError("Timezone is required with daily variables.")
    values = dict(zip(UNITS["current"] | UNITS["daily"], WEATHER.get(latitude, []), strict=False))
    body: Body = {"latitude": latitude, "longitude": longitude, "elevation": 0.0}
    body |= {"utc_offset_seconds": 0, "timezone": "GMT", "timezone_abbreviation": "GMT"}
    if names := _variables(query, "current"):
        body["current_units"] = {"time": "iso8601", "interval": "seconds"} | names
        body["current"] = {"time": "2027-01-02T12:00", "interval": 900}
        body["current"] |= {name: values.get(name) for name in names}
    if names := _variables(query, "daily"):
        body["daily_units"] = {"time": "iso8601"} | names
        body["daily"] = {"time": ["2027-01-02"]} | {name: [values.get(name)] for name in names}
    return body


def _variables(query: Query, section: str) -> dict[str, str]:
    """The variables that a query wants in one section of the reply, with their units."""
    names = query[section].split(",") if section in query else []
    if unknown := [name for name in names if name not in UNITS[section]]:
        raise ValueError(f"Invalid value {unknown[0]} for the parameter {section}.")
    return {name: UNITS[section][name] for name in names}


def answer(url: str, outage: int | None) -> tuple[int, Body]:
    parts = urlsplit(url)
    endpoint = {"/v1/search": search, "/v1/forecast": forecast}.get(parts.path)
    if outage is not None:
        return outage, {"error": True, "reason": OUTAGES[outage]}
    if endpoint is None:
        return 404, {"error": True, "reason": "Not Found"}
    try:
        return 200, endpoint(dict(parse_qsl(parts.query))) | {"generationtime_ms": 0.1}
    except ValueError as error:
        return 400, {"error": True, "reason": str(error)}


@contextmanager
def running(outage: int | None = None) -> Iterator[Service]:
    """Serve on a free loopback port. With an `outage`, 429 or 503, every request gets that."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            status, body = answer(self.path, outage)
            self.send_response(status)
            self.send_header("Content-Type", "application/json; charset=utf-8")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, format: str, *args: object) -> None:
            """Keep the lab's output free of a line for each request."""

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        base = f"http://127.0.0.1:{server.server_address[1]}/v1"
        try:
            yield Service(f"{base}/search", f"{base}/forecast", CREDIT)
        finally:
            server.shutdown()
