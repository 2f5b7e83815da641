"""Answer a server's elicitation in the terminal: a form to fill in, or a page to visit."""

import json
import threading
import webbrowser
from typing import Any

from mcp.types import ElicitRequestParams, ElicitRequestURLParams, ElicitResult
from pydantic import HttpUrl, ValidationError

from pkb.host import fields
from pkb.host.terminal import Terminal, one_line


class _Declined(Exception):
    pass


async def answer(terminal: Terminal, server: str, request: ElicitRequestParams) -> ElicitResult:
    """Decline is the user's "no". Cancel is no answer at all, as when nobody is there."""
    async with terminal.attention:
        terminal.say(f"\n{server} asks:")
        terminal.quote(request.message)
        if not terminal.interactive:
            terminal.say("Cancelled, since there is no terminal to answer on.")
            return ElicitResult(action="cancel")
        try:
            if isinstance(request, ElicitRequestURLParams):
                return await _visit(terminal, request.url)
            return await _fill_in(terminal, request.requested_schema)
        except _Declined:
            return ElicitResult(action="decline")
        except EOFError:
            return ElicitResult(action="cancel")


async def _fill_in(terminal: Terminal, schema: fields.Schema) -> ElicitResult:
    form: dict[str, fields.Schema] = schema.get("properties", {})
    values = {name: field.get("default") for name, field in form.items()}
    if form:
        terminal.say("Type /decline to say no, or /cancel to leave it unanswered.")
    while True:
        for name, field in form.items():
            required = name in schema.get("required", [])
            values[name] = await _ask_for(terminal, name, field, values[name], required)
        answers = (
            ["accept", "edit", "decline", "cancel"] if form else ["accept", "decline", "cancel"]
        )
        match await terminal.choose("Send it?", answers):
            case "accept":
                content = {name: value for name, value in values.items() if value is not None}
                return ElicitResult(action="accept", content=content)
            case "decline":
                return ElicitResult(action="decline")
            case "cancel":
                return ElicitResult(action="cancel")


async def _ask_for(
    terminal: Terminal, name: str, field: fields.Schema, current: Any, required: bool
) -> Any:
    """The field's new value. Enter keeps the current one, and /clear drops it."""
    if description := field.get("description"):
        terminal.quote(description)
    for place, label in enumerate(fields.options(field).values(), 1):
        terminal.quote(f"{place}. {one_line(str(label))}")
    notes = ", ".join(filter(None, [fields.expected(field), "" if required else "optional"]))
    prompt = f"  {one_line(field.get('title') or name)}" + (f" ({notes})" if notes else "")
    if current is not None:
        prompt += f" [{json.dumps(current, ensure_ascii=False)}]"
    while True:
        typed = (await terminal.ask(f"{prompt}: ")).strip()
        if typed == "/decline":
            raise _Declined
        if typed == "/cancel":
            raise EOFError
        try:
            value = None if typed == "/clear" else fields.parse(typed, field) if typed else current
        except ValueError as error:
            terminal.say(f"  {error}")
            continue
        if value is not None or not required:
            return value
        terminal.say("  This one is required.")


async def _visit(terminal: Terminal, address: str) -> ElicitResult:
    try:
        url = HttpUrl(address)  # Other schemes can start a program. This also undoes look-alikes.
    except ValidationError:
        terminal.say("Declined, since its link is not to a web page.")
        return ElicitResult(action="decline")
    terminal.say(f"It wants to open a page on {url.host}:\n  {url}")
    match await terminal.choose("Open it?", ["accept", "decline", "cancel"]):
        case "accept":
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[str(url)], daemon=True).start()
            await terminal.ask("Press Enter when you have finished there.")
            return ElicitResult(action="accept")
        case "decline":
            return ElicitResult(action="decline")
    return ElicitResult(action="cancel")
