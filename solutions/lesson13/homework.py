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
async def test_append_note_adds_a_line_to_one_note(serve: Serve, mode: str) -> None:
    async with Client(serve({"shop": "flour", "todo": "bake"}), mode=mode) as client:
        await client.call_tool("append_note", {"note_id": "shop", "text": "salt"})
        assert await read(client, "shop") == "flour\nsalt"
        assert await read(client, "todo") == "bake"


async def test_append_note_refuses_an_unknown_id(serve: Serve, mode: str) -> None:
    async with Client(serve({}), mode=mode) as client:
        result = await client.call_tool("append_note", {"note_id": "shop", "text": "salt"})
        assert result.is_error
        assert await read(client, "shop") is None
    # --8<-- [end:append_note]


# --8<-- [start:search_notes]
async def test_search_notes_finds_the_matches_in_any_case(serve: Serve, mode: str) -> None:
    notes = {"loaf": "Rye bread", "field": "wet rye", "soup": "leeks"}
    async with Client(serve(notes), mode=mode) as client:
        assert sorted(await search(client, query="rye")) == ["field", "loaf"]
        assert await search(client, query="oats") == []


async def test_search_notes_keeps_to_the_limit(serve: Serve, mode: str) -> None:
    notes = {f"loaf-{number}": "rye" for number in range(11)}
    async with Client(serve(notes), mode=mode) as client:
        assert len(await search(client, query="rye", limit=2)) == 2
        assert len(await search(client, query="rye")) == 10
    # --8<-- [end:search_notes]


# --8<-- [start:summarize]
async def test_summarize_asks_the_model_about_long_notes_only(serve: Serve, mode: str) -> None:
    notes = {"short": "s" * 79, "at-the-limit": "a" * 80, "long": "l" * 1000}
    prompts = []

    async def model(context: object, params: CreateMessageRequestParams) -> CreateMessageResult:
        assert isinstance(params.messages[0].content, TextContent)
        prompts.append(params.messages[0].content.text)
        return CreateMessageResult(role="assistant", content=TextContent(text="Gist."), model="m")

    async with Client(serve(notes), mode=mode, sampling_callback=model) as client:
        replies = [text_of(await client.call_tool("summarize", {"note_id": n})) for n in notes]
    assert replies == [notes["short"] + "\n\n(Note too short to summarize.)", "Gist.", "Gist."]
    assert len(prompts) == 2
    assert notes["long"] in prompts[1]


async def test_summarize_refuses_an_unknown_id(serve: Serve, mode: str) -> None:
    async with Client(serve({}), mode=mode) as client:
        with pytest.raises(MCPError) as refusal:
            await client.call_tool("summarize", {"note_id": "loaf"})
    assert refusal.value.code == INVALID_PARAMS
    # --8<-- [end:summarize]


# --8<-- [start:delete_note]
@pytest.mark.parametrize(
    ("answer", "afterwards"),
    [
        (ElicitResult(action="accept", content={"confirm": True}), None),
        (ElicitResult(action="accept", content={"confirm": False}), "rye"),
        (ElicitResult(action="decline"), "rye"),
        (ElicitResult(action="cancel"), "rye"),
    ],
)
async def test_delete_note_waits_for_a_yes(
    serve: Serve, mode: str, answer: ElicitResult, afterwards: str | None
) -> None:
    while_asked = []

    async def person(context: object, params: ElicitRequestParams) -> ElicitResult:
        while_asked.append(await read(client, "loaf"))
        return answer

    async with Client(serve({"loaf": "rye"}), mode=mode, elicitation_callback=person) as client:
        await client.call_tool("delete_note", {"note_id": "loaf"})
        assert while_asked == ["rye"]
        assert await read(client, "loaf") == afterwards
    # --8<-- [end:delete_note]
