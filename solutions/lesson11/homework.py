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
        if name not in self.strategies:
            raise ConfigError(f"There is no strategy {name}. Choose from {list(self.strategies)}.")
        strategy = self.strategies[name]
        known = [setting.name for setting in strategy.settings]
        faults = [f"{key} is not a setting." for key in config if key not in known]
        values = {}
        for setting in strategy.settings:
            if setting.name in config:
                try:
                    values[setting.name] = setting.kind(config[setting.name])
                except ValueError:  # Its message quotes the value, which may be a key.
                    faults.append(f"{setting.name} is not a valid {setting.kind.__name__}.")
            elif setting.default is None:
                faults.append(f"{setting.name} is missing.")
            else:
                values[setting.name] = setting.default
        if faults:
            raise ConfigError(" ".join(faults))
        return strategy.factory(**values)
        # --8<-- [end:registry]


async def run_tool(client: Client, name: str, arguments: dict[str, Any], confirm: Confirm) -> str:
    """Make a call that the model asked for, and return the text that the model will read."""
    # --8<-- [start:run_tool]
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor is not None:
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    tool = next((tool for tool in tools if tool.name == name), None)
    if tool is None:
        return f"error: there is no tool {name}"

    hints = tool.annotations or ToolAnnotations()
    harmless = hints.read_only_hint or hints.destructive_hint is False
    if not harmless and not await confirm(f"Run {name} with {arguments}?"):
        return "refused by user"

    try:
        result = await client.call_tool(name, arguments)
    except MCPError as error:
        return f"error: {error.message}"
    text = "\n".join(block.text for block in result.content if isinstance(block, TextContent))
    return f"error: {text}" if result.is_error else text
    # --8<-- [end:run_tool]


def form_client(server: Transport, mode: str, label: str, confirm: Confirm, ask: Ask) -> Client:
    """A client, not yet open, that shows forms. `label` is the user's name for the server."""

    # --8<-- [start:forms]
    async def fill_in(context: object, params: ElicitRequestParams) -> ElicitResult:
        assert isinstance(params, ElicitRequestFormParams)  # The only mode that we declare.
        if not await confirm(f"{label} asks: {params.message}"):
            return ElicitResult(action="decline")
        required = params.requested_schema.get("required", [])
        content = {}
        for name, field in params.requested_schema["properties"].items():
            question = name
            while name not in content:
                text = await ask(question)
                if text is None:
                    return ElicitResult(action="cancel")
                if text:
                    try:
                        content[name] = convert(field, text)
                    except ValueError as error:
                        question = f"{name} ({error})"
                elif "default" in field:
                    content[name] = field["default"]
                elif name in required:
                    question = f"{name} (required)"
                else:
                    break
        return ElicitResult(action="accept", content=content)

    forms_only = ElicitationCapability(form=FormElicitationCapability())
    return Client(
        server, mode=mode, elicitation_callback=fill_in, elicitation_capabilities=forms_only
    )
    # --8<-- [end:forms]


def sampling_client(
    server: Transport, mode: str, label: str, confirm: Confirm, model: Model, budget: Budget
) -> Client:
    """A client, not yet open, that lends the server a paid model: by consent, and on a budget."""
    # --8<-- [start:budget]
    one_at_a_time = anyio.Lock()

    async def sample(
        context: object, params: CreateMessageRequestParams
    ) -> CreateMessageResult | ErrorData:
        # No other request may read the budget between our reading it and our charging it.
        async with one_at_a_time:
            if budget.calls < 1 or not 0 < params.max_tokens <= budget.tokens:
                return ErrorData(code=CANNOT_SERVE, message=f"That does not fit {label}'s budget.")
            if not await confirm(f"{label} wants to send your model this:\n{transcript(params)}"):
                return ErrorData(code=USER_REJECTED, message=f"The user said no to {label}.")
            budget.calls -= 1
            budget.tokens -= params.max_tokens
        try:
            return await model(params)
        except ModelError as error:
            return ErrorData(code=EXECUTION_FAILED, message=f"The model failed: {error}")

    return Client(server, mode=mode, sampling_callback=sample)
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
