"""Lesson 13: tests of a note server that you cannot see.

Write as many tests as you like between each task's two scissor lines.
To be graded: nox -s lesson13
"""

from collections.abc import Callable

import pytest
from mcp import Client, MCPError
from mcp.client import Transport
from mcp.types import (
    INVALID_PARAMS,
    CallToolResult,
    CreateMessageRequestParams,
    CreateMessageResult,
    ElicitRequestParams,
    ElicitResult,
    TextContent,
)

# The fixture `serve` starts a new server on a copy of some notes, for one Client to connect to.
Serve = Callable[[dict[str, str]], Transport]


def text_of(result: CallToolResult) -> str:
    return "\n".join(block.text for block in result.content if isinstance(block, TextContent))


async def read(client: Client, note_id: str) -> str | None:
    """A note's text, or None if there is no such note."""
    result = await client.call_tool("read_note", {"note_id": note_id})
    return None if result.is_error else text_of(result)


async def search(client: Client, **arguments: str | int) -> list[str]:
    """The ids that search_notes gives. The test fails if it gives an error."""
    result = await client.call_tool("search_notes", arguments)
    assert not result.is_error, text_of(result)
    return list(result.structured_content["result"])


# --8<-- [start:append_note]
async def test_append_note_adds_a_line(serve: Serve, mode: str) -> None:
    raise NotImplementedError("append_note")
    # --8<-- [end:append_note]


# --8<-- [start:search_notes]
async def test_search_notes_finds_the_matches(serve: Serve, mode: str) -> None:
    raise NotImplementedError("search_notes")
    # --8<-- [end:search_notes]


# --8<-- [start:summarize]
async def test_summarize_gives_the_models_reply(serve: Serve, mode: str) -> None:
    raise NotImplementedError("summarize")
    # --8<-- [end:summarize]


# --8<-- [start:delete_note]
async def test_delete_note_deletes_on_a_yes(serve: Serve, mode: str) -> None:
    raise NotImplementedError("delete_note")
    # --8<-- [end:delete_note]
