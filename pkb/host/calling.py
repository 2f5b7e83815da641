"""List a server's tools, or call one, and print the outcome."""

import difflib
import json
import sys
from collections.abc import Sequence

from mcp import MCPError
from mcp.types import CallToolResult
from pydantic import BaseModel

from pkb.host.arguments import parse_arguments, signature
from pkb.host.connection import Connection
from pkb.host.errors import HostError, explain
from pkb.host.terminal import one_line
from pkb.models.request import as_text


def list_tools(connection: Connection, *, as_json: bool = False) -> None:
    if as_json:
        connection.terminal.show(_json([_on_the_wire(t) for t in connection.tools.values()]))
        return
    if not connection.tools:
        connection.terminal.say("The server has no tools.")
    for tool in connection.tools.values():
        about = (tool.description or "").strip().partition("\n\n")[0]
        connection.terminal.show(f"{signature(tool)}\n    {one_line(about, 300)}".rstrip())


async def call_tool(
    connection: Connection, name: str, words: Sequence[str], *, as_json: bool = False
) -> CallToolResult:
    """Print the tool's result and return it. A failure of either kind raises `HostError`."""
    arguments = parse_arguments(words, connection.tools.get(name))
    try:
        result = await connection.call(name, arguments)
    except MCPError as error:
        raise HostError(explain(error) + _if_misspelt(connection, name)) from None
    text = "\n".join(map(as_text, result.content))
    if not text and result.structured_content is not None:
        text = _json(result.structured_content)
    if as_json:
        connection.terminal.show(_json(_on_the_wire(result)))
    if result.is_error:
        raise HostError((text or f"{name} failed.") + _if_misspelt(connection, name))
    if text and not as_json:
        connection.terminal.show(text)
    return result


def _if_misspelt(connection: Connection, name: str) -> str:
    if name in connection.tools:
        return ""
    guesses = difflib.get_close_matches(name, connection.tools, n=1)
    return f"\nDid you mean {guesses[0]}?" if guesses else "\nLeave out the tool to list them all."


def _on_the_wire(message: BaseModel) -> object:
    return message.model_dump(mode="json", by_alias=True, exclude_none=True)


def _json(value: object) -> str:
    # JSON is UTF-8. A file or pipe on Windows is not, but ASCII is both.
    return json.dumps(value, indent=2, ensure_ascii=sys.stdout.encoding.lower() != "utf-8")
