"""Lesson 08's lab: a chain of resolvers turns a note into a flashcard."""

from typing import Annotated

import anyio
from mcp import Client
from mcp.server.mcpserver import Elicit, ElicitationResult, MCPServer, Resolve, Sample
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import (
    CreateMessageRequestParams,
    CreateMessageResult,
    ElicitRequestParams,
    ElicitResult,
    SamplingMessage,
    TextContent,
)
from pydantic import BaseModel, Field

from pkb.asking import text_of


# --8<-- [start:server]
class AnswerForm(BaseModel):
    answer: str = Field(description="The answer, in your own words")


def build(notes: dict[str, str]) -> MCPServer:
    mcp = MCPServer("flashcards")

    async def draft(note_id: str) -> Sample:
        print("  server: resolver draft")
        if note_id not in notes:
            raise ToolError(f"There is no note {note_id!r}.")
        note = SamplingMessage(role="user", content=TextContent(text=notes[note_id]))
        return Sample([note], system_prompt="Ask one question about this note.", max_tokens=50)

    async def quiz(front: Annotated[CreateMessageResult, Resolve(draft)]) -> Elicit[AnswerForm]:
        print("  server: resolver quiz")
        return Elicit(f"For your flashcard: {text_of(front)}", AnswerForm)

    @mcp.tool()
    async def make_card(
        note_id: str,
        front: Annotated[CreateMessageResult, Resolve(draft)],
        back: Annotated[ElicitationResult[AnswerForm], Resolve(quiz)],
    ) -> str:
        """Add a flashcard to a note: the model's question, and the user's answer."""
        print("  server: the tool's body")
        if back.action != "accept":
            return "no card added"
        notes[note_id] += f" Q: {text_of(front)} A: {back.data.answer}"
        return "card added"

    return mcp
    # --8<-- [end:server]


async def model(context: object, params: CreateMessageRequestParams) -> CreateMessageResult:
    question = "When is it fed?"
    print(f"  model:  asks {question!r}")
    return CreateMessageResult(role="assistant", content=TextContent(text=question), model="fake")


async def person(context: object, params: ElicitRequestParams) -> ElicitResult:
    print(f"  user:   reads {params.message!r}, types 'At night.'")
    return ElicitResult(action="accept", content={"answer": "At night."})


async def main(mode: str) -> None:
    notes = {"starter": "Feed the starter the night before."}
    async with Client(
        build(notes), mode=mode, sampling_callback=model, elicitation_callback=person
    ) as client:
        [tool] = (await client.list_tools()).tools
        print(f"  client: sees the arguments {list(tool.input_schema['properties'])}")
        await client.call_tool("make_card", {"note_id": "starter"})
    print(f"  note:   {notes['starter']}")


if __name__ == "__main__":
    anyio.run(main, "auto")
