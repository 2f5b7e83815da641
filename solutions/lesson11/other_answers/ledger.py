"""Lesson 11 another way: sets of names, recursion, and a ledger behind a semaphore."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from mcp import Client, MCPError
from mcp.client import Transport
from mcp.types import (
    CreateMessageRequestParams,
    CreateMessageResult,
    ElicitationCapability,
    ElicitResult,
    ErrorData,
    TextContent,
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
        strategy = self.strategies.get(name)
        if strategy is None:
            raise ConfigError(f"{name!r} is not one of: {', '.join(sorted(self.strategies))}")
        kinds = {setting.name: setting.kind for setting in strategy.settings}
        values = {s.name: s.default for s in strategy.settings if s.default is not None}
        wrong = kinds.keys() - values.keys() - config.keys()
        for key, text in config.items():
            try:
                values[key] = kinds[key](text)
            except (KeyError, ValueError):
                wrong.add(key)
        if wrong:
            raise ConfigError(f"Check these settings: {sorted(wrong)}")
        return strategy.factory(**values)


async def run_tool(client: Client, name: str, arguments: dict[str, Any], confirm: Confirm) -> str:
    """Make a call that the model asked for, and return the text that the model will read."""
    cursor = None
    while True:
        page = await client.list_tools(cursor=cursor)
        if found := [tool for tool in page.tools if tool.name == name]:
            break
        if not (cursor := page.next_cursor):
            return f"error: {name!r} is unknown"
    hints = found[0].annotations
    risky = hints is None or (not hints.read_only_hint and hints.destructive_hint is not False)
    if risky and not await confirm(f"{name}\n{json.dumps(arguments, indent=2)}"):
        return "refused by user"
    try:
        result = await client.call_tool(name, arguments)
        texts = [block.text for block in result.content if block.type == "text"]
        return "error: " * result.is_error + "\n".join(texts)
    except MCPError as error:
        return "error: " + error.error.message


def form_client(server: Transport, mode: str, label: str, confirm: Confirm, ask: Ask) -> Client:
    """A client, not yet open, that shows forms. `label` is the user's name for the server."""

    async def value_of(name: str, field: dict[str, Any], required: bool) -> Any:
        text = await ask(f"Value for {name}?")
        if text is None:
            raise EOFError
        if text == "" and ("default" in field or not required):
            return field.get("default")
        if text != "":
            with suppress(ValueError):
                return convert(field, text)
        return await value_of(name, field, required)

    async def on_form(context: Any, params: Any) -> ElicitResult:
        if not await confirm(f"[{label}] {params.message} Fill it in?"):
            return ElicitResult(action="decline")
        schema = params.requested_schema
        try:
            values = {
                name: await value_of(name, field, name in schema.get("required", ()))
                for name, field in schema["properties"].items()
            }
        except EOFError:
            return ElicitResult(action="cancel")
        given = {name: value for name, value in values.items() if value is not None}
        return ElicitResult(action="accept", content=given)

    # Naming no mode means forms only.
    modes = ElicitationCapability()
    return Client(server, mode=mode, elicitation_callback=on_form, elicitation_capabilities=modes)


def sampling_client(
    server: Transport, mode: str, label: str, confirm: Confirm, model: Model, budget: Budget
) -> Client:
    """A client, not yet open, that lends the server a paid model: by consent, and on a budget."""
    turn = asyncio.Semaphore(1)
    charges: list[int] = []

    async def on_sample(context: Any, params: Any) -> CreateMessageResult | ErrorData:
        async with turn:
            wanted = [*charges, params.max_tokens]
            if min(wanted) < 1 or len(wanted) > budget.calls or sum(wanted) > budget.tokens:
                return ErrorData(code=CANNOT_SERVE, message="over budget")
            if not await confirm(f"{transcript(params)}\nAllow {label}?"):
                return ErrorData(code=USER_REJECTED, message="rejected")
            charges.append(params.max_tokens)
            try:
                return await model(params)
            except ModelError as error:
                return ErrorData(code=EXECUTION_FAILED, message=str(error))

    return Client(server, mode=mode, sampling_callback=on_sample)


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
