"""Lesson 04: prompts, filled in from the user's notes.

Write each answer between its two scissor lines. To be graded: nox -s lesson04
"""

import re
from collections.abc import MutableMapping
from typing import Annotated
from urllib.parse import quote

from mcp import MCPError
from mcp.server.mcpserver import AssistantMessage, MCPServer, Message, UserMessage
from mcp.types import (
    INVALID_PARAMS,
    Completion,
    CompletionArgument,
    CompletionContext,
    EmbeddedResource,
    PromptReference,
    ResourceLink,
    ResourceTemplateReference,
    TextResourceContents,
)
from pydantic import Field

BUDGET = 2000  # The most characters of note text that one prompt may embed.
DEFAULT_EXAMPLES = 3
MAX_EXAMPLES = 5
MARKDOWN = "text/markdown"
TAG = re.compile(r"(?<!\S)#[\w-]+")


def build(notes: MutableMapping[str, str]) -> MCPServer:
    mcp = MCPServer("pkb")

    @mcp.resource("note:///{+note_id}", name="note", mime_type=MARKDOWN)
    def text_of(note_id: str) -> str:
        """The text of one note."""
        if note_id not in notes:
            raise MCPError(INVALID_PARAMS, f"There is no note {note_id!r}.")
        return notes[note_id]

    # --8<-- [start:review_note]
    @mcp.prompt(title="Review a note")
    async def review_note(
        note_id: Annotated[str, Field(description="The note to review")],
        focus: Annotated[str, Field(description="What to look at hardest, such as tone")] = "",
    ) -> str:
        """Find what is unclear or missing in a note."""
        request = "Review the note above. Say what is unclear or missing."
        if focus.strip():
            request += f" Look hardest at {focus}."
        return f"{text_of(note_id)}\n\n{request}"

    # --8<-- [end:review_note]

    @mcp.prompt(title="Digest a folder")
    async def digest_folder(
        folder: Annotated[str, Field(description="A folder, such as work/2026")],
    ) -> list[Message]:
        """Sum up a folder's notes, and what is still open in them."""
        # --8<-- [start:digest_folder]
        ids = [note_id for note_id in sorted(notes) if note_id.startswith(f"{folder}/")]
        if not ids:
            raise MCPError(INVALID_PARAMS, f"There are no notes in the folder {folder!r}.")
        messages, room = [], BUDGET
        for note_id in ids:
            uri, text = uri_of(note_id), notes[note_id]
            if len(text) <= room:
                room -= len(text)
                note = TextResourceContents(uri=uri, mime_type=MARKDOWN, text=text)
                messages.append(UserMessage(EmbeddedResource(resource=note)))
            else:
                messages.append(UserMessage(ResourceLink(uri=uri, name=note_id)))
        return [*messages, UserMessage("Write a digest of these notes. Name any you cannot read.")]
        # --8<-- [end:digest_folder]

    @mcp.prompt(title="Suggest tags")
    async def suggest_tags(
        note_id: Annotated[str, Field(description="The note to find tags for")],
        examples: Annotated[str, Field(description="How many notes to learn from, 0 to 5")] = "",
    ) -> list[Message]:
        """Get tags for a note, in the style of those that you already use."""
        # --8<-- [start:suggest_tags]
        count = examples.strip() or str(DEFAULT_EXAMPLES)
        if not count.isdecimal() or int(count) > MAX_EXAMPLES:
            raise MCPError(INVALID_PARAMS, f"Give 0 to {MAX_EXAMPLES} examples, not {examples!r}.")
        others = [split_tags(notes[other]) for other in sorted(notes) if other != note_id]
        tagged = [(body, tags) for body, tags in others if tags]
        messages: list[Message] = [UserMessage("Reply to each note with tags for it.")]
        for body, tags in tagged[: int(count)]:
            messages += [UserMessage(body), AssistantMessage(" ".join(tags))]
        question, _ = split_tags(text_of(note_id))
        return [*messages, UserMessage(question)]
        # --8<-- [end:suggest_tags]

    @mcp.prompt(title="Explain a section")
    async def explain_section(
        note_id: Annotated[str, Field(description="The note")],
        heading: Annotated[str, Field(description="The heading of the section")],
    ) -> str:
        """Have one section of a note explained in plain words."""
        return f"{text_of(note_id)}\n\nExplain the section {heading!r} above in plain words."

    @mcp.completion()  # type: ignore[no-untyped-call, untyped-decorator]
    async def complete(
        ref: ResourceTemplateReference | PromptReference,
        argument: CompletionArgument,
        context: CompletionContext | None,
    ) -> Completion | None:
        # --8<-- [start:completion]
        if not isinstance(ref, PromptReference):
            return None
        if argument.name == "note_id":
            candidates = sorted(notes)
        elif ref.name == "explain_section" and argument.name == "heading":
            chosen = context.arguments if context and context.arguments else {}
            text = notes.get(chosen.get("note_id", ""), "")
            candidates = list(dict.fromkeys(headings(text)))
        else:
            return None
        typed = argument.value.casefold()
        return Completion(values=[each for each in candidates if each.casefold().startswith(typed)])
        # --8<-- [end:completion]

    return mcp


def uri_of(note_id: str) -> str:
    return f"note:///{quote(note_id)}"


def split_tags(text: str) -> tuple[str, list[str]]:
    """A note's body and its tags. "Rye #bread #todo" gives ("Rye", ["#bread", "#todo"])."""
    return TAG.sub("", text).strip(), TAG.findall(text)


def headings(text: str) -> list[str]:
    """A note's headings without their # marks, in order, repeats included."""
    return re.findall(r"^#{1,6} +(.*\S)", text, re.MULTILINE)
