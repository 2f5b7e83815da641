"""Stand-ins for the model and the person. Each says what it does, and needs no key."""

import json
import textwrap
from typing import Literal

import click
from mcp.client.session import ClientRequestContext, ElicitationFnT, SamplingFnT
from mcp.types import (
    CallToolResult,
    CreateMessageRequestParams,
    CreateMessageResult,
    ElicitRequestParams,
    ElicitResult,
    ErrorData,
    ImageContent,
    TextContent,
)

COLOURS = {"model": "magenta", "user": "magenta", "result": "green", "error": "red"}
USER_REJECTED = -1  # The code that the specification suggests for a refused sample.


def say(who: str, what: str) -> None:
    """Print a line of the story, wrapped to fit 80 columns."""
    lines = textwrap.wrap(" ".join(what.split()), 69)
    speaker = click.style(f"{who + ':':<8}", fg=COLOURS.get(who))
    click.echo(f"  {speaker}" + f"\n{'':10}".join(lines))


def text_in(result: CallToolResult) -> str:
    """A result as a person would read it: data with room to wrap, or else its text."""
    if result.structured_content and list(result.structured_content) != ["result"]:
        return json.dumps(result.structured_content, ensure_ascii=False)
    return "\n".join(block.text for block in result.content if isinstance(block, TextContent))


def model(*replies: str | ImageContent) -> SamplingFnT:
    """A model that gives these replies, one for each request."""
    remaining = iter(replies)

    async def reply(
        context: ClientRequestContext, params: CreateMessageRequestParams
    ) -> CreateMessageResult:
        given = next(remaining)
        say("model", f"replies {given!r}" if isinstance(given, str) else "replies with an image")
        content = TextContent(text=given) if isinstance(given, str) else given
        return CreateMessageResult(role="assistant", content=content, model="scripted")

    return reply


async def refusal(context: ClientRequestContext, params: CreateMessageRequestParams) -> ErrorData:
    """A user who does not let the request reach a model."""
    say("user", "refuses the sampling request")
    return ErrorData(code=USER_REJECTED, message="User rejected sampling request")


def person(*answers: dict[str, str | int] | Literal["decline", "cancel"]) -> ElicitationFnT:
    """A user who gives these answers, one for each form."""
    remaining = iter(answers)

    async def answer(context: ClientRequestContext, params: ElicitRequestParams) -> ElicitResult:
        given = next(remaining)
        say("form", params.message)
        if isinstance(given, str):
            say("user", f"{given}s")
            return ElicitResult(action=given)
        say("user", "fills in " + ", ".join(f"{k} = {v!r}" for k, v in given.items()))
        return ElicitResult(action="accept", content={**given})

    return answer
