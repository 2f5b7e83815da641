"""Saving a new note under a title that the caller gives, or else the user."""

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field

from pkb import asking
from pkb.notes.errors import NoteExists
from pkb.notes.vault import Vault
from pkb.tools.calling import in_thread

RETRIES = 2


class Title(BaseModel):
    title: str = Field(title="Title", description="The note's name, or folder/name.")


def require_form(ctx: Context) -> None:
    asking.require_elicitation(ctx, "Pass the `title` argument instead.")


async def save(vault: Vault, ctx: Context, body: str, title: str | None, question: str) -> str:
    if title is None:
        title = await _ask_for_title(vault, ctx, question)
    if title is None:
        return "write cancelled by user"
    return f"saved: {await in_thread(vault.create, title, body)}"


async def _ask_for_title(vault: Vault, ctx: Context, question: str) -> str | None:
    require_form(ctx)
    answer = await asking.elicit(ctx, question, Title)
    # A taken title is put to the user: an error would throw away a summary that was paid for.
    for _ in range(RETRIES):
        if answer.action != "accept" or not await _is_taken(vault, answer.data.title):
            break
        again = f"A note named {answer.data.title!r} exists already. Pick another title."
        answer = await asking.elicit(ctx, again, Title)
    return answer.data.title if answer.action == "accept" else None


async def _is_taken(vault: Vault, title: str) -> bool:
    try:
        await in_thread(vault.free_file, title)
    except ToolError as error:
        return isinstance(error.__cause__, NoteExists)
    return False
