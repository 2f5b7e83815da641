"""Lesson 12: choosing a model, carrying on when it fails, and doing without sampling.

Write each answer between its two scissor lines. To be graded: nox -s lesson12
"""

import math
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
    ImageContent,
    ModelPreferences,
    TextContent,
)
from pydantic import BaseModel, Field

from pkb.asking import can_sample, elicit, once, require_elicitation, resumable, sample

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
    # --8<-- [start:able]
    blocks = [block for message in request.messages for block in message.content_as_list]
    images = sum(isinstance(block, ImageContent) for block in blocks)
    characters = len(request.system_prompt or "")
    characters += sum(len(block.text) for block in blocks if isinstance(block, TextContent))
    prompt = math.ceil(characters / CHARACTERS_PER_TOKEN) + images * TOKENS_PER_IMAGE
    return [
        model
        for model in models
        if prompt + request.max_tokens <= model.window and (model.takes_images or not images)
    ]
    # --8<-- [end:able]


def ranked(models: list[Model], preferences: ModelPreferences | None) -> list[Model]:
    """All the models, with the one that best suits the server's preferences first."""
    # --8<-- [start:ranked]
    wanted = preferences or ModelPreferences()
    hints = [hint.name.casefold() for hint in wanted.hints or [] if hint.name]

    def first_hint(model: Model) -> int:
        matches = (place for place, hint in enumerate(hints) if hint in model.name.casefold())
        return next(matches, len(hints))

    def score(model: Model) -> float:
        return (
            (wanted.speed_priority or 0) * model.speed
            + (wanted.intelligence_priority or 0) * model.intelligence
            + (wanted.cost_priority or 0) * (1 - model.price)
        )

    # The sort is stable, so equals keep the catalogue's order.
    return sorted(models, key=lambda model: (first_hint(model), -score(model)))
    # --8<-- [end:ranked]


def routing_client(
    server: Transport,
    mode: str,
    candidates: Callable[[CreateMessageRequestParams], list[Model]],
    complete: Callable[[Model, CreateMessageRequestParams], Awaitable[str]],
) -> Client:
    """A client, not yet open, that has the first model that works answer each request."""

    # --8<-- [start:failover]
    async def route(context: object, params: CreateMessageRequestParams) -> CreateMessageResult:
        for model in candidates(params)[:MAX_TRIES]:
            try:
                text = await complete(model, params)
            except Refusal:
                break
            except ModelError:
                continue
            if text.strip():
                return reply(text, model.name, "endTurn")
        return reply("", "none", "error")

    def reply(text: str, name: str, stop_reason: str) -> CreateMessageResult:
        return CreateMessageResult(
            role="assistant", content=TextContent(text=text), model=name, stop_reason=stop_reason
        )

    return Client(server, mode=mode, sampling_callback=route)
    # --8<-- [end:failover]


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
        # --8<-- [start:own_model]
        if can_sample(ctx):
            return await sample(ctx, prompt)
        if own_model is None:
            raise ToolError("This client cannot sample. Start the server with --strategy NAME.")

        async def call_it() -> str:
            try:
                text = await own_model(prompt)
            except ModelError as error:
                raise ToolError(f"The server's model failed: {error}") from error
            if not text.strip():
                raise ToolError("The server's model gave an empty reply. Try again.")
            return text

        return await once(Question(prompt=prompt), call_it)
        # --8<-- [end:own_model]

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
