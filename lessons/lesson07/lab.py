"""Lesson 07's lab: the model suggests a tag for a note, and the user has the last word."""

import anyio
from mcp import Client
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import (
    CreateMessageRequestParams,
    CreateMessageResult,
    ElicitRequestParams,
    ElicitResult,
    TextContent,
)
from pydantic import BaseModel, Field

from pkb.asking import elicit, require_elicitation, resumable, sample


# --8<-- [start:server]
class TagForm(BaseModel):
    tag: str = Field(description="The tag to add")


def build(notes: dict[str, str]) -> MCPServer:
    mcp = MCPServer("tagger")

    @mcp.tool()
    @resumable
    async def tag_note(note_id: str, ctx: Context) -> str:
        """Suggest a tag for a note, and add the one that the user settles on."""
        print("  server: tag_note starts")
        require_elicitation(ctx)  # Find out now, not after the sample is paid for.
        idea = await sample(ctx, f"Suggest one tag for this note.\n\n{notes[note_id]}")
        answer = await elicit(ctx, f"The model suggests #{idea}. Which tag?", TagForm)
        if answer.action == "accept":
            notes[note_id] += f" #{answer.data.tag}"
            return f"tagged: #{answer.data.tag}"
        return "left as it was"

    return mcp
    # --8<-- [end:server]


# --8<-- [start:client]
async def model(context: object, params: CreateMessageRequestParams) -> CreateMessageResult:
    print("  model:  suggests 'baking'")
    return CreateMessageResult(role="assistant", content=TextContent(text="baking"), model="fake")


async def person(context: object, params: ElicitRequestParams) -> ElicitResult:
    print(f"  user:   reads {params.message!r}, types 'bread'")
    return ElicitResult(action="accept", content={"tag": "bread"})


async def main(mode: str) -> None:
    notes = {"starter": "Feed the starter the night before."}
    server = build(notes)
    async with Client(
        server, mode=mode, sampling_callback=model, elicitation_callback=person
    ) as client:
        await client.call_tool("tag_note", {"note_id": "starter"})
    print(f"  note:   {notes['starter']}")
    # --8<-- [end:client]


if __name__ == "__main__":
    anyio.run(main, "auto")
