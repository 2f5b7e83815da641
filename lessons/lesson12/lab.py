"""Lesson 12's lab: one tool call, two models, and a host that routes each request by its hint."""

import textwrap
from collections.abc import Awaitable, Callable

import anyio
from mcp import Client
from mcp.client.session import SamplingFnT
from mcp.types import CreateMessageRequestParams, CreateMessageResult, TextContent

from lessons.lesson12.weather import build, weather_service

Provider = Callable[[CreateMessageRequestParams], Awaitable[str]]


def scripted(poem: str) -> Provider:
    async def provider(request: CreateMessageRequestParams) -> str:
        return poem

    return provider


async def overloaded(request: CreateMessageRequestParams) -> str:
    raise ConnectionError("HTTP 529, overloaded")


# --8<-- [start:host]
def router(providers: dict[str, Provider]) -> SamplingFnT:
    async def route(context: object, params: CreateMessageRequestParams) -> CreateMessageResult:
        preferences = params.model_preferences
        hint = preferences.hints[0].name if preferences and preferences.hints else None
        name = hint if hint in providers else next(iter(providers))
        print(f"  host:   the hint {hint!r} goes to {name}")
        try:
            text, stop_reason = await providers[name](params), "endTurn"
        except ConnectionError as error:
            # ErrorData would end the whole call in the stateless era. Answer, with nothing.
            print(f"  host:   {name} failed ({error})")
            text, stop_reason = "", "error"
        return CreateMessageResult(
            role="assistant",
            content=TextContent(text=text),
            model=f"scripted-{name}",
            stop_reason=stop_reason,
        )

    return route
    # --8<-- [end:host]


async def ask_for_poems(client: Client) -> None:
    result = await client.call_tool("weather_poems", {"place": "Amsterdam"})
    for block in result.content:
        if isinstance(block, TextContent):
            print(textwrap.indent(block.text, "  | "))


async def main(mode: str, live: bool = False) -> None:
    providers = {
        "openai": scripted("Sky on the canals, / a bicycle bell goes by."),
        "anthropic": scripted("Whatever the clouds have planned, / the gables lean and listen."),
    }
    with weather_service(live) as service:
        server = build(service)
        async with Client(server, mode=mode, sampling_callback=router(providers)) as client:
            print("Both providers answer")
            await ask_for_poems(client)
            print("One provider is down")
            providers["anthropic"] = overloaded
            await ask_for_poems(client)
        async with Client(server, mode=mode) as client:
            print("The client cannot sample")
            await ask_for_poems(client)


if __name__ == "__main__":
    anyio.run(main, "auto")
