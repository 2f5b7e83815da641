"""Lesson 12 another way: plain loops, and one pass over the models for each hint."""

from collections.abc import Awaitable, Callable, MutableMapping
from dataclasses import dataclass

from mcp import Client, MCPError
from mcp.client import Transport
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import (
    INVALID_PARAMS,
    CreateMessageRequestParams,
    CreateMessageResult,
    ModelPreferences,
    TextContent,
)
from pydantic import BaseModel, Field

from pkb.asking import elicit, once, require_elicitation, resumable, sample

CHARACTERS_PER_TOKEN = 4
TOKENS_PER_IMAGE = 1000
MAX_TRIES = 3  # The most models that one request may be sent to.


@dataclass(frozen=True)
class Model:
    """An entry in the host's catalogue. The last three fields run from 0 to 1."""

    name: str
    window: int  # The tokens that a prompt and its reply may take up together.
    takes_images: bool
    speed: float
    intelligence: float
    price: float  # 1 is the dearest.


class ModelError(Exception):
    """A model was called, and no reply came."""


class Refusal(ModelError):
    """The model read the request, and would not answer it."""


def able(models: list[Model], request: CreateMessageRequestParams) -> list[Model]:
    """The models that can serve the request at all."""
    text, tokens = request.system_prompt or "", request.max_tokens
    for message in request.messages:
        for block in message.content if isinstance(message.content, list) else [message.content]:
            if block.type == "text":
                text += block.text
            elif block.type == "image":
                tokens += TOKENS_PER_IMAGE
                models = [model for model in models if model.takes_images]
    return [model for model in models if len(text) <= (model.window - tokens) * 4]


def ranked(models: list[Model], preferences: ModelPreferences | None) -> list[Model]:
    """All the models, with the one that best suits the server's preferences first."""
    if preferences is None:
        return models
    speed, intelligence = preferences.speed_priority or 0, preferences.intelligence_priority or 0
    cost = preferences.cost_priority or 0
    models.sort(key=lambda m: cost * m.price - speed * m.speed - intelligence * m.intelligence)
    order: list[Model] = []
    for hint in preferences.hints or ():
        if hint.name:
            order += [model for model in models if hint.name.lower() in model.name.lower()]
    return list(dict.fromkeys(order + models))


def routing_client(
    server: Transport,
    mode: str,
    candidates: Callable[[CreateMessageRequestParams], list[Model]],
    complete: Callable[[Model, CreateMessageRequestParams], Awaitable[str]],
) -> Client:
    """A client, not yet open, that has the first model that works answer each request."""

    async def on_sample(context: object, params: CreateMessageRequestParams) -> CreateMessageResult:
        result = CreateMessageResult(
            role="assistant", content=TextContent(text=""), model="", stop_reason="error"
        )
        for tries, model in enumerate(candidates(params), start=1):
            try:
                if (text := await complete(model, params)) and not text.isspace():
                    result.content, result.model = TextContent(text=text), model.name
                    result.stop_reason = "endTurn"
                    break
            except ModelError as error:
                if isinstance(error, Refusal):
                    break
            if tries == MAX_TRIES:
                break
        return result

    return Client(server, sampling_callback=on_sample, mode=mode)


class Question(BaseModel):
    prompt: str


class PinForm(BaseModel):
    pin: bool = Field(description="Put the summary at the top of the note")


def build(
    notes: MutableMapping[str, str], own_model: Callable[[str], Awaitable[str]] | None = None
) -> MCPServer:
    """`own_model` turns a prompt into text. It is None unless the owner has configured one."""
    mcp = MCPServer("pkb")

    async def ask_model(ctx: Context, prompt: str) -> str:
        if ctx.client_capabilities and ctx.client_capabilities.sampling is not None:
            return await sample(ctx, prompt, max_tokens=200)
        if not own_model:
            raise ToolError("no model: pass --strategy")
        try:
            summary = await once(TextContent(text=prompt), lambda: own_model(prompt))
        except ModelError as error:
            raise ToolError(str(error)) from None
        if not summary.split():
            raise ToolError("blank reply")
        return summary

    @mcp.tool()
    @resumable
    async def summarize(note_id: str, ctx: Context) -> str:
        """Summarize one note."""
        return await summary_of(note_id, ctx)

    @mcp.tool()
    @resumable
    async def pin_summary(note_id: str, ctx: Context) -> str:
        """Summarize a note and, if the user agrees, put the summary at its top."""
        require_elicitation(ctx)
        summary = await summary_of(note_id, ctx)
        answer = await elicit(ctx, f"Pin this summary? {summary}", PinForm)
        if answer.action != "accept" or not answer.data.pin:
            return "left as it was"
        notes[note_id] = f"> {summary}\n\n{notes[note_id]}"
        return f"pinned: {summary}"

    async def summary_of(note_id: str, ctx: Context) -> str:
        if note_id not in notes:
            raise MCPError(INVALID_PARAMS, f"unknown note id: {note_id}")
        return await ask_model(ctx, f"Summarize this note in one sentence.\n\n{notes[note_id]}")

    return mcp
