"""The student's side of `ScriptedServer.put`: call the tool that makes the server ask."""

import asyncio
import itertools
from typing import Any

from mcp import Client, MCPError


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

    client.validate_tool_results = False  # The tool is not listed, and has no schema.
    numbers, errors = itertools.count(), []
    async with client:
        for size in batches:
            errors += await asyncio.gather(*map(draw, itertools.islice(numbers, size)))
    return errors
