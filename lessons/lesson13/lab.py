"""Lesson 13's lab: two tests that both pass, and a broken server that shows which is worth having.

It is also a test file: .nox/course/bin/python -m pytest lessons/lesson13/lab.py
"""

from collections.abc import Callable

import anyio
import pytest
from mcp import Client
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import CreateMessageRequestParams, CreateMessageResult, TextContent

from pkb.asking import resumable, sample


# --8<-- [start:server]
def build(notes: dict[str, str], broken: bool = False) -> MCPServer:
    mcp = MCPServer("tagger")

    @mcp.tool()
    @resumable
    async def tag_note(note_id: str, ctx: Context) -> str:
        """Add the tag that the model suggests for a note's text."""
        shown = note_id if broken else notes[note_id]
        tag = await sample(ctx, f"Suggest one tag for this note.\n\n{shown}")
        notes[note_id] += f" #{tag}"
        return notes[note_id]

    return mcp
    # --8<-- [end:server]


# --8<-- [start:fixtures]
Serve = Callable[[dict[str, str]], MCPServer]


@pytest.fixture
def serve() -> Serve:
    return lambda notes: build(dict(notes))


@pytest.fixture(params=["legacy", "auto"])
def mode(request: pytest.FixtureRequest) -> str:
    return str(request.param)
    # --8<-- [end:fixtures]


# --8<-- [start:tests]
class Model:
    """A scripted model that remembers what it was asked."""

    def __init__(self) -> None:
        self.prompts: list[str] = []

    async def __call__(
        self, context: object, params: CreateMessageRequestParams
    ) -> CreateMessageResult:
        content = params.messages[0].content
        self.prompts.append(content.text if isinstance(content, TextContent) else "")
        return CreateMessageResult(role="assistant", content=TextContent(text="bread"), model="m")


async def test_the_tag_is_added(serve: Serve, mode: str) -> None:
    server = serve({"loaf": "Rye, 70%."})
    async with Client(server, mode=mode, sampling_callback=Model()) as client:
        result = await client.call_tool("tag_note", {"note_id": "loaf"})
    assert result.structured_content == {"result": "Rye, 70%. #bread"}


async def test_the_model_reads_the_note(serve: Serve, mode: str) -> None:
    server, model = serve({"loaf": "Rye, 70%."}), Model()
    async with Client(server, mode=mode, sampling_callback=model) as client:
        await client.call_tool("tag_note", {"note_id": "loaf"})
    [prompt] = model.prompts
    assert "Rye, 70%." in prompt
    # --8<-- [end:tests]


async def main(mode: str) -> None:
    servers: dict[str, Serve] = {"right": build, "broken": lambda notes: build(notes, broken=True)}
    for test in (test_the_tag_is_added, test_the_model_reads_the_note):
        print(f"  {test.__name__}")
        for kind, server in servers.items():
            try:
                await test(server, mode)
                print(f"    passes on the {kind} server")
            except AssertionError:
                print(f"    FAILS on the {kind} server")


if __name__ == "__main__":
    anyio.run(main, "auto")
