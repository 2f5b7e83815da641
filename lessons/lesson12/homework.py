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
    raise NotImplementedError("able")
    # --8<-- [end:able]


def ranked(models: list[Model], preferences: ModelPreferences | None) -> list[Model]:
    """All the models, with the one that best suits the server's preferences first."""
    # --8<-- [start:ranked]
    raise NotImplementedError("ranked")
    # --8<-- [end:ranked]


def routing_client(
    server: Transport,
    mode: str,
    candidates: Callable[[CreateMessageRequestParams], list[Model]],
    complete: Callable[[Model, CreateMessageRequestParams], Awaitable[str]],
) -> Client:
    """A client, not yet open, that has the first model that works answer each request."""

    # --8<-- [start:failover]
    raise NotImplementedError("failover")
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
        raise NotImplementedError("own_model")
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
