"""The code of porting.md: a server that asks for a sample, in the 2.x SDK."""

# --8<-- [start:server]
from typing import Annotated

from mcp import Client, MCPError
from mcp.server.mcpserver import MCPServer, Resolve, Sample
from mcp.types import INVALID_PARAMS, CreateMessageResult, SamplingMessage, TextContent

mcp = MCPServer("notes")
notes = {"tea": "Green tea wants water at 80 degrees, and two minutes."}


def ask_for_headline(note_id: str) -> Sample:
    if note_id not in notes:
        raise MCPError(INVALID_PARAMS, f"unknown note id: {note_id}")
    prompt = TextContent(text=f"Write a headline for this note.\n\n{notes[note_id]}")
    return Sample([SamplingMessage(role="user", content=prompt)], max_tokens=30)


@mcp.tool()
def headline(note_id: str, reply: Annotated[CreateMessageResult, Resolve(ask_for_headline)]) -> str:
    """Suggest a headline for a note."""
    return reply.content.text if isinstance(reply.content, TextContent) else note_id


# --8<-- [end:server]


# --8<-- [start:client]
async def model(context: object, params: object) -> CreateMessageResult:
    text = TextContent(text="Cooler water, better tea")
    return CreateMessageResult(role="assistant", content=text, model="scripted")


async def main(mode: str) -> None:  # "legacy", or "auto"
    async with Client(mcp, mode=mode, sampling_callback=model) as client:
        result = await client.call_tool("headline", {"note_id": "tea"})
        print(result.is_error, result.structured_content)


# --8<-- [end:client]
