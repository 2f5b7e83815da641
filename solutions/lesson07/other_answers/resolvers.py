"""Lesson 07 with the SDK's resolvers, and no pkb.asking."""

from collections.abc import Awaitable, Callable, MutableMapping
from typing import Annotated, Any

from mcp import MCPError
from mcp.server.mcpserver import Elicit, ElicitationResult, MCPServer, Resolve, Sample
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import INVALID_PARAMS, SamplingMessage, TextContent
from pydantic import BaseModel

CAP = 5
Summaries = Callable[..., Awaitable[dict[str, str]]]


class TitleForm(BaseModel):
    title: str


def text_of(reply: Any) -> str:
    return reply if isinstance(reply, str) else str(reply.content.text)


def build(notes: MutableMapping[str, str]) -> MCPServer:
    mcp = MCPServer("pkb")

    async def summary(note_id: str) -> Sample | str:
        if note_id not in notes:
            raise MCPError(INVALID_PARAMS, f"unknown note id: {note_id}")
        if len(body := notes[note_id]) < 80:
            return f"{body}\n\n(Note too short to summarize.)"
        message = SamplingMessage(role="user", content=TextContent(text=f"Summarize:\n{body}"))
        return Sample([message], max_tokens=200)

    @mcp.tool()
    async def summarize(note_id: str, reply: Annotated[Any, Resolve(summary)]) -> str:
        return text_of(reply)

    # Resolvers form a fixed graph, so the loop is unrolled: each step waits for the one before.
    async def none_yet() -> dict[str, str]:
        if len(notes) > CAP:
            raise MCPError(INVALID_PARAMS, f"{len(notes)} notes is over the cap of {CAP}")
        return {}

    def one_more(before: Summaries) -> Summaries:
        async def ask(done: Annotated[dict[str, str], Resolve(before)]) -> Sample | str | None:
            return await summary(list(notes)[len(done)]) if len(done) < len(notes) else None

        async def add(
            done: Annotated[dict[str, str], Resolve(before)], reply: Annotated[Any, Resolve(ask)]
        ) -> dict[str, str]:
            return done if reply is None else done | {list(notes)[len(done)]: text_of(reply)}

        return add

    steps: Summaries = none_yet
    for _ in range(CAP):
        steps = one_more(steps)

    @mcp.tool()
    async def summarize_all(done: Annotated[dict[str, str], Resolve(steps)]) -> dict[str, str]:
        return done

    async def chosen_title(title: str | None) -> Elicit[TitleForm] | TitleForm:
        return Elicit("Title?", TitleForm) if title is None else TitleForm(title=title)

    @mcp.tool()
    async def write_note(
        body: str,
        answer: Annotated[ElicitationResult[TitleForm], Resolve(chosen_title)],
        title: str | None = None,
    ) -> str:
        if answer.action != "accept":
            return "write cancelled by user"
        if answer.data.title in notes:
            raise ToolError(f"{answer.data.title} is taken")
        notes[answer.data.title] = body
        return f"saved: {answer.data.title}"

    return mcp
