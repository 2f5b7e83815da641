"""The student's side of `ScriptedServer.put`: call the tool that makes the server ask."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from typing import Any

from mcp import Client, MCPError
from pydantic import BaseModel


async def be_asked(client: object, batches: list[int]) -> list[dict[str, Any] | None]:
    """Draw each question with a call of its own, and give the error that ended each, if any.

    Only this side can report an error, since in the stateless era the server is never told.
    """
    if not isinstance(client, Client):
        raise TypeError(f"Your function should return a Client, but it returned {client!r}.")

    async def draw(number: int) -> dict[str, Any] | None:
        try:
            await client.call_tool("ask", {"number": number})
        except MCPError as error:
            return {"code": error.code, "message": error.message}
        return None

    for name in ("sampling_callback", "elicitation_callback"):
        if callback := getattr(client, name):
            setattr(client, name, _strict(callback))
    client.validate_tool_results = False  # The tool is not listed, and has no schema.
    numbers, errors = itertools.count(), []
    async with client:
        for size in batches:
            errors += await asyncio.gather(*map(draw, itertools.islice(numbers, size)))
    return errors


def _strict(callback: Callable[..., Awaitable[object]]) -> Callable[..., Awaitable[object]]:
    """Name the mistake of a missing `return`, which the SDK would blame on the server's request."""

    async def answer(context: object, params: object) -> object:
        result = await callback(context, params)
        if not isinstance(result, BaseModel):
            kind = type(result).__name__
            raise TypeError(
                f"Your callback returned a {kind!r} object. Every path through it must return a "
                "result or an ErrorData."
            )
        return result

    return answer
