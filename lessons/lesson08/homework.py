"""Lesson 08: tools that put notes, the model and the user together.

Write each answer between its two scissor lines. To be graded: nox -s lesson08
"""

import html
import json
from collections.abc import MutableMapping, Sequence
from typing import Annotated, Any

from mcp import MCPError
from mcp.server.mcpserver import Context, Elicit, ElicitationResult, MCPServer, Resolve, Sample
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import (
    INVALID_PARAMS,
    CreateMessageRequestParams,
    CreateMessageResult,
    SamplingMessage,
    TextContent,
)
from pydantic import BaseModel, Field

from pkb.asking import create_message, elicit, require_elicitation, resumable, sample, text_of

MAX_CONTENT = 20_000  # Characters of a resource that a brief may be paid to read.
BRIEF_TOKENS = 200
MAX_TAGS = 3
MAX_FORMS = 3  # How often one call may ask for a title.
MERGE_TOKENS = 4_000


class TitleForm(BaseModel):
    title: str = Field(description="A title for the summary")


class MergeForm(BaseModel):
    confirm: bool = Field(description="Replace both notes with this text")


def user_message(text: str) -> SamplingMessage:
    return SamplingMessage(role="user", content=TextContent(text=text))


def build(
    notes: MutableMapping[str, str], tags: Sequence[str] = ("home", "recipe", "travel", "work")
) -> MCPServer:
    mcp = MCPServer("pkb")

    def read(note_id: str) -> str:
        """A note's text, or a tool error."""
        if note_id not in notes:
            raise ToolError(f"There is no note {note_id!r}. Check the id.")
        return notes[note_id]

    @mcp.tool()
    @resumable
    async def compose_resource_brief(
        uri: str, content: str, mime_type: str, name: str, ctx: Context
    ) -> dict[str, Any]:
        """Write a two-sentence brief of a resource that you have read, from any server."""
        # --8<-- [start:compose_resource_brief]
        raise NotImplementedError("compose_resource_brief")
        # --8<-- [end:compose_resource_brief]

    @mcp.tool()
    @resumable
    async def suggest_tags(note_id: str, ctx: Context) -> list[str]:
        """Suggest which of the user's tags fit a note. Changes nothing."""
        # --8<-- [start:suggest_tags]
        raise NotImplementedError("suggest_tags")
        # --8<-- [end:suggest_tags]

    @mcp.tool()
    @resumable
    async def summarize_and_save(note_id: str, ctx: Context) -> str:
        """Summarize a note, show the user the summary, and save it under a title they choose."""
        # --8<-- [start:summarize_and_save]
        raise NotImplementedError("summarize_and_save")
        # --8<-- [end:summarize_and_save]

    # --8<-- [start:merge_notes]
    # Write the resolvers here, and give the tool a parameter for each value that it needs.
    @mcp.tool()
    async def merge_notes(keep: str, absorb: str) -> str:
        """Merge the note `absorb` into the note `keep`, if the user approves of the result."""
        raise NotImplementedError("merge_notes")
        # --8<-- [end:merge_notes]

    return mcp
