"""Look a place up on Open-Meteo, and put its weather into words."""

from dataclasses import dataclass
from typing import Any

import httpx2
from mcp.server.mcpserver.exceptions import ToolError


@dataclass(frozen=True)
class Service:
    geocoding: str
    forecast: str
    credit: str  # Open-Meteo's licence asks for a credit and a link beside the data.


LIVE = Service(
    geocoding="https://geocoding-api.open-meteo.com/v1/search",
    forecast="https://api.open-meteo.com/v1/forecast",
    credit="Weather data by Open-Meteo.com: https://open-meteo.com/",
)

# The weather codes of the World Meteorological Organization that Open-Meteo uses.
SKIES = {
    "clear": [0, 1],
    "partly cloudy": [2],
    "overcast": [3],
    "fog": [45, 48],
    "drizzle": [51, 53, 55],
    "freezing rain": [56, 57, 66, 67],
    "rain": [61, 63, 65],
    "snow": [71, 73, 75, 77, 85, 86],
    "showers": [80, 81, 82],
    "thunderstorm": [95, 96, 99],
}


async def forecast(service: Service, name: str) -> str:
    """Today's weather at the place that best matches `name`, or a `ToolError` that says why not."""
    # A proxy named in the environment could not reach a stand-in on this machine.
    async with httpx2.AsyncClient(timeout=10, trust_env=service is LIVE) as http:
        found = await _get(http, service.geocoding, name=name)
        if not found.get("results"):  # No match is a 200 without this key.
            raise ToolError(f"Open-Meteo knows no place called {name!r}. Try a town nearby.")
        place = found["results"][0]
        weather = await _get(
            http,
            service.forecast,
            # The geocoder leaves out empty fields, and may count a zero as one.
            latitude=place.get("latitude", 0),
            longitude=place.get("longitude", 0),
            current="temperature_2m,weather_code,wind_speed_10m",
            daily="temperature_2m_min,temperature_2m_max",
            forecast_days=1,
            timezone="auto",
        )
    return _in_words(place, weather["current"], weather["daily"])


async def _get(http: httpx2.AsyncClient, url: str, **query: str | float) -> Any:
    try:
        response = await http.get(url, params=query)
    except httpx2.HTTPError as error:
        raise ToolError(f"Could not reach Open-Meteo ({error!r}). Try again later.") from None
    status = response.status_code
    try:
        body = response.json()
    except ValueError:
        raise ToolError(f"Open-Meteo's reply (HTTP {status}) is not JSON. Try later.") from None
    if not response.is_success:
        raise ToolError(f"Open-Meteo refused (HTTP {status}): {body.get('reason', 'no reason')}")
    return body


def _in_words(place: dict[str, Any], now: dict[str, Any], days: dict[str, Any]) -> str:
    where = ", ".join(place[part] for part in ("name", "country") if part in place)
    sky = next((sky for sky, codes in SKIES.items() if now["weather_code"] in codes), "sky unknown")
    return (
        f"{where}: {sky}, {_amount(now['temperature_2m'], '°C')}, "
        f"wind {_amount(now['wind_speed_10m'], 'km/h')}; "
        f"low {_amount(days['temperature_2m_min'][0], '°C')}, "
        f"high {_amount(days['temperature_2m_max'][0], '°C')}."
    )


def _amount(value: float | None, unit: str) -> str:
    """Any value may be null, and zero degrees is not null."""
    return "unknown" if value is None else f"{value:g} {unit}"
