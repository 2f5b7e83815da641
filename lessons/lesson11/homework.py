"""Lesson 11: the parts of a host.

Write each answer between its two scissor lines. To be graded: nox -s lesson11
"""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

import anyio
from mcp import Client, MCPError
from mcp.client import Transport
from mcp.types import (
    CreateMessageRequestParams,
    CreateMessageResult,
    ElicitationCapability,
    ElicitRequestFormParams,
    ElicitRequestParams,
    ElicitResult,
    ErrorData,
    FormElicitationCapability,
    TextContent,
    ToolAnnotations,
)

USER_REJECTED = -1
CANNOT_SERVE = -32008
EXECUTION_FAILED = -32009

# Each shows the person a text. Confirm gives their yes or no; Ask, the line that they type.
Confirm = Callable[[str], Awaitable[bool]]
Ask = Callable[[str], Awaitable[str | None]]  # None: they closed the form.
Model = Callable[[CreateMessageRequestParams], Awaitable[CreateMessageResult]]


class ConfigError(Exception):
    """A strategy cannot be made from the settings that were given."""


class ModelError(Exception):
    """A model was called, and no reply came."""


@dataclass(frozen=True)
class Setting:
    name: str
    kind: type  # str, int or float
    default: object = None  # None means that the setting is required.


@dataclass(frozen=True)
class Strategy:
    settings: list[Setting]
    factory: Callable[..., Model]  # It takes every setting as a keyword argument.


@dataclass
class Budget:
    """What a server may still spend."""

    calls: int
    tokens: int


class Registry:
    def __init__(self) -> None:
        self.strategies: dict[str, Strategy] = {}

    def register(self, name: str, strategy: Strategy) -> None:
        self.strategies[name] = strategy

    def create(self, name: str, config: Mapping[str, str]) -> Model:
        """Make a strategy's model from settings that were typed on a command line."""
        # --8<-- [start:registry]
        raise NotImplementedError("registry")
        # --8<-- [end:registry]


async def run_tool(client: Client, name: str, arguments: dict[str, Any], confirm: Confirm) -> str:
    """Make a call that the model asked for, and return the text that the model will read."""
    # --8<-- [start:run_tool]
    raise NotImplementedError("run_tool")
    # --8<-- [end:run_tool]


def form_client(server: Transport, mode: str, label: str, confirm: Confirm, ask: Ask) -> Client:
    """A client, not yet open, that shows forms. `label` is the user's name for the server."""

    # --8<-- [start:forms]
    raise NotImplementedError("forms")
    # --8<-- [end:forms]


def sampling_client(
    server: Transport, mode: str, label: str, confirm: Confirm, model: Model, budget: Budget
) -> Client:
    """A client, not yet open, that lends the server a paid model: by consent, and on a budget."""
    # --8<-- [start:budget]
    raise NotImplementedError("budget")
    # --8<-- [end:budget]


def convert(field: dict[str, Any], text: str) -> Any:
    """Typed text as the value of a form's field, or a `ValueError` that says what would do."""
    choices = ["yes", "no"] if field["type"] == "boolean" else field.get("enum")
    if choices and text not in choices:
        raise ValueError(f"type one of: {', '.join(choices)}")
    match field["type"]:
        case "boolean":
            return text == "yes"
        case "integer":
            return int(text)
        case "number":
            return float(text)
    return text


def transcript(request: CreateMessageRequestParams) -> str:
    """All that a request would show the model, for a person to read."""
    lines = [f"system: {request.system_prompt}"] if request.system_prompt else []
    for message in request.messages:
        for block in message.content_as_list:
            shown = block.text if isinstance(block, TextContent) else f"[{block.type}]"
            lines.append(f"{message.role}: {shown}")
    return "\n".join(lines)
