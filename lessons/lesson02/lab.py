"""Lesson 02's lab: one tool with a full contract, and what a client sees of it."""

import json
from collections import Counter
from typing import Annotated, Literal

import anyio
from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.types import TextContent, ToolAnnotations
from pydantic import BaseModel, Field


# --8<-- [start:server]
class Word(BaseModel):
    word: str
    times: int = Field(description="How often the word occurs, in all the notes together")


class Vocabulary(BaseModel):
    words: list[Word]
    distinct: int = Field(description="How many different words there are, listed or not")


def build(notes: dict[str, str]) -> MCPServer:
    mcp = MCPServer("words", log_level="WARNING")

    @mcp.tool(
        title="Commonest words",
        annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )
    async def common_words(
        top: Annotated[int, Field(ge=1, le=50, description="How many words to give")],
        case: Annotated[Literal["keep", "fold"], Field(description="fold ignores case")] = "fold",
    ) -> Vocabulary:
        """Give the commonest words in the notes. Use it to learn what the user writes about."""
        text = " ".join(notes.values())
        counts = Counter((text.casefold() if case == "fold" else text).split())
        words = [Word(word=word, times=times) for word, times in counts.most_common(top)]
        return Vocabulary(words=words, distinct=len(counts))

    return mcp
    # --8<-- [end:server]


async def main(mode: str) -> None:
    notes = {"starter": "Flour and water", "loaf": "More flour than water", "shop": "Buy flour"}
    async with Client(build(notes), mode=mode) as client:
        [tool] = (await client.list_tools()).tools
        listed = tool.model_dump(by_alias=True, exclude_none=True)
        for name, schema in listed["inputSchema"]["properties"].items():
            print(f"  argument {name}: {json.dumps(schema)}")
        print(f"  required: {json.dumps(listed['inputSchema']['required'])}")
        print(f"  hints: {json.dumps(listed['annotations'])}")

        result = await client.call_tool("common_words", {"top": 2})
        print(f"  top=2: {json.dumps(result.structured_content)}")

        [refusal] = (await client.call_tool("common_words", {"top": 0})).content
        assert isinstance(refusal, TextContent)
        _, argument, reason, *_ = refusal.text.splitlines()
        print(f"  top=0: refused. {argument}: {reason.strip()}")


if __name__ == "__main__":
    anyio.run(main, "auto")
