"""Lesson 13 another way: fixtures, small tests, and an assert inside a callback."""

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


@pytest.fixture
def notes() -> dict[str, str]:
    return {f"n{number}": f"Note {number}" for number in range(12)}


@pytest.fixture
def server(serve: Serve, notes: dict[str, str]) -> Transport:
    return serve(notes)


async def test_append_note(server: Transport, mode: str, notes: dict[str, str]) -> None:
    async with Client(server, mode=mode) as client:
        results = [
            await client.call_tool("append_note", {"note_id": note_id, "text": "more"})
            for note_id in ("n1", "nowhere")
        ]
        texts = [await read(client, note_id) for note_id in ("n1", "n2", "nowhere")]
    if [result.is_error for result in results] != [False, True]:
        pytest.fail("Only the second call should fail.")
    assert texts == ["Note 1\nmore", notes["n2"], None]


@pytest.mark.parametrize(
    "case",
    [({"query": "NOTE"}, 10), ({"query": "e", "limit": 1}, 1), pytest.param(({"query": "z"}, 0))],
)
async def test_search_notes(server: Transport, mode: str, case: tuple[dict[str, str], int]) -> None:
    arguments, count = case
    async with Client(server, mode=mode) as client:
        assert len(await search(client, **arguments)) == count


async def test_summarize(serve: Serve, mode: str) -> None:
    long, exact = "word " * 200, "x" * 80

    async def model(context: object, params: CreateMessageRequestParams) -> CreateMessageResult:
        prompt = params.model_dump_json()
        assert long in prompt or exact in prompt
        return CreateMessageResult(role="assistant", content=TextContent(text="Hm."), model="m")

    async with Client(serve({"a": long, "b": exact}), mode=mode, sampling_callback=model) as client:
        for note_id in "ab":
            assert text_of(await client.call_tool("summarize", {"note_id": note_id})) == "Hm."
    async with Client(serve({"c": "Tiny."}), mode=mode) as client:  # It cannot sample.
        assert text_of(await client.call_tool("summarize", {"note_id": "c"})).startswith("Tiny.")
        with pytest.raises(MCPError, check=lambda error: error.code == INVALID_PARAMS):
            await client.call_tool("summarize", {"note_id": "d"})


async def test_delete_note(server: Transport, mode: str) -> None:
    answers = [
        ElicitResult(action="accept", content={"confirm": True}),
        ElicitResult(action="accept", content={"confirm": False}),
        ElicitResult(action="cancel"),
    ]

    async def person(context: object, params: ElicitRequestParams) -> ElicitResult:
        assert await read(client, "n0")
        return answers.pop()

    async with Client(server, mode=mode, elicitation_callback=person) as client:
        while answers:
            await client.call_tool("delete_note", {"note_id": "n0"})
            assert bool(await read(client, "n0")) == bool(answers)
