"""Half of lesson 07's lab again, with the SDK's resolvers in place of pkb.asking."""

from typing import Annotated

from mcp.server.mcpserver import Elicit, ElicitationResult, MCPServer, Resolve

from lessons.lesson07.lab import TagForm


def build(notes: dict[str, str]) -> MCPServer:
    mcp = MCPServer("tagger")

    # --8<-- [start:server]
    async def ask_for_tag(note_id: str) -> Elicit[TagForm]:
        return Elicit(f"Which tag for {note_id}?", TagForm)

    @mcp.tool()
    async def tag_note(
        note_id: str, answer: Annotated[ElicitationResult[TagForm], Resolve(ask_for_tag)]
    ) -> str:
        """Add the tag that the user chooses to a note."""
        if answer.action == "accept":
            notes[note_id] += f" #{answer.data.tag}"
            return f"tagged: #{answer.data.tag}"
        return "left as it was"

    # --8<-- [end:server]
    return mcp
