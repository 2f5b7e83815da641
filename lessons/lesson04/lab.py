"""Lesson 04's lab: a prompt that turns a note into a quiz, and the messages that it makes."""

from typing import Annotated
from urllib.parse import quote

import anyio
from mcp import Client, MCPError
from mcp.server.mcpserver import AssistantMessage, MCPServer, Message, UserMessage
from mcp.types import (
    INVALID_PARAMS,
    EmbeddedResource,
    PromptMessage,
    TextContent,
    TextResourceContents,
)
from pydantic import Field


# --8<-- [start:server]
def build(notes: dict[str, str]) -> MCPServer:
    mcp = MCPServer("tutor")

    @mcp.prompt(title="Quiz me")
    async def quiz(
        note_id: Annotated[str, Field(description="The note to be quizzed on")],
    ) -> list[Message]:
        """Test how well you remember a note."""
        if note_id not in notes:
            raise MCPError(INVALID_PARAMS, f"There is no note {note_id!r}.")
        note = TextResourceContents(
            uri=f"note:///{quote(note_id)}", mime_type="text/markdown", text=notes[note_id]
        )
        return [
            UserMessage(EmbeddedResource(resource=note)),
            UserMessage("Quiz me on this note."),
            AssistantMessage("Gladly. One question at a time, and no hints."),
            UserMessage("Ask the first."),
        ]

    return mcp
    # --8<-- [end:server]


def shown(message: PromptMessage) -> str:
    match message.content:
        case TextContent(text=text):
            return text
        case EmbeddedResource(resource=TextResourceContents(uri=uri, text=text)):
            return f"[{uri}] {text}"
        case other:
            return f"[{other.type}]"


async def main(mode: str) -> None:
    async with Client(
        build({"starter": "Feed the starter the night before."}), mode=mode
    ) as client:
        [prompt] = (await client.list_prompts()).prompts
        print(f"  menu: {prompt.title}. {prompt.description}")
        for argument in prompt.arguments or []:
            print(f"  asks: {argument.name}: {argument.description}")

        result = await client.get_prompt("quiz", {"note_id": "starter"})
        for message in result.messages:
            print(f"  {message.role:>9}: {shown(message)}")

        try:
            await client.get_prompt("quiz", {"note_id": "startre"})
        except MCPError as error:
            print(f"  typo: {error.code} {error.message}")


if __name__ == "__main__":
    anyio.run(main, "auto")
