"""The weather server: a forecast, and a poem about it from each of two providers.

Over stdio: python -m lessons.lesson12.weather [--live]
"""

import argparse
from contextlib import AbstractContextManager, nullcontext

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import (
    CreateMessageRequestParams,
    ModelHint,
    ModelPreferences,
    SamplingMessage,
    TextContent,
)
from pydantic import BaseModel

from lessons.lesson12 import open_meteo, stand_in
from pkb.asking import can_sample, create_message, once, resumable, text_of


# --8<-- [start:tool]
class Lookup(BaseModel):
    place: str


def build(service: open_meteo.Service) -> MCPServer:
    mcp = MCPServer("weather", log_level="WARNING")

    @mcp.tool()
    @resumable
    async def weather_poems(place: str, ctx: Context) -> str:
        """Today's weather at a place, with two poems about it."""
        forecast = await once(Lookup(place=place), lambda: open_meteo.forecast(service, place))
        poems = [await poem(ctx, provider, forecast) for provider in ("OpenAI", "Anthropic")]
        return "\n".join([*poems, forecast, service.credit])

    return mcp
    # --8<-- [end:tool]


# --8<-- [start:poem]
async def poem(ctx: Context, provider: str, forecast: str) -> str:
    """A poem is an extra. Whatever goes wrong with it, the caller still gets the forecast."""
    missing = f"<no {provider} poem>"
    if not can_sample(ctx):
        return missing
    prompt = TextContent(text=f"Write a short poem about this forecast.\n\n{forecast}")
    request = CreateMessageRequestParams(
        messages=[SamplingMessage(role="user", content=prompt)],
        system_prompt="You are a poet.",
        max_tokens=1000,  # A model that thinks first spends some of these before it writes.
        model_preferences=ModelPreferences(hints=[ModelHint(name=provider.lower())]),
    )
    try:
        reply = await create_message(ctx, request)
        return f"{provider} poem, by {reply.model}:\n{text_of(reply)}"
    except ToolError:  # The client refused, or its reply holds no text.
        return missing
    # --8<-- [end:poem]


def weather_service(live: bool) -> AbstractContextManager[open_meteo.Service]:
    return nullcontext(open_meteo.LIVE) if live else stand_in.running()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve the tool weather_poems over stdio.")
    parser.add_argument("--live", action="store_true", help="ask Open-Meteo, not its stand-in")
    with weather_service(parser.parse_args().live) as chosen:
        build(chosen).run()
