"""Turn `key=value` words into a tool's arguments, guided by its input schema."""

import json
from collections.abc import Sequence
from typing import Any, NoReturn

from mcp.types import Tool

from pkb.host.errors import HostError

Schema = dict[str, Any]


def parse_arguments(words: Sequence[str], tool: Tool | None) -> dict[str, object]:
    """`tool` is None for one that the server does not list, which it may still run."""
    schema = tool.input_schema if tool else {}
    known: dict[str, Schema] = schema.get("properties", {})
    usage = f" Usage: {signature(tool)}" if tool else ""
    arguments: dict[str, object] = {}
    for word in words:
        name, equals, text = word.partition("=")
        if not equals:
            raise HostError(f"Write {word!r} as key=value, in quotes if it has spaces.{usage}")
        if name in arguments:
            raise HostError(f'{name} is given twice. For a list, write {name}=\'["a", "b"]\'.')
        # Most servers ignore an unknown argument, so a slip in `tag=` would mean "every note".
        if "properties" in schema and name not in known and not schema.get("additionalProperties"):
            raise HostError(f"There is no argument {name}.{usage}")
        arguments[name] = _value(name, text, _types(known.get(name), schema))
    if missing := [name for name in schema.get("required", []) if name not in arguments]:
        raise HostError(f"Missing: {', '.join(missing)}.{usage}")
    return arguments


def signature(tool: Tool) -> str:
    """Such as `search_notes query=STRING [limit=INTEGER]`."""
    words = [tool.name]
    for name, field in tool.input_schema.get("properties", {}).items():
        kinds = sorted(_types(field, tool.input_schema) - {"null"}) or ["value"]
        word = f"{name}={'|'.join(kinds).upper()}"
        words.append(word if name in tool.input_schema.get("required", []) else f"[{word}]")
    return " ".join(words)


def _value(name: str, text: str, types: set[str]) -> object:
    if "string" in types:  # A note may well be called 2027, or null.
        return text
    try:
        return json.loads(text, parse_constant=_not_json)
    except (ValueError, RecursionError):
        if not types:
            return text
        wanted = " or ".join(sorted(types))
        raise HostError(
            f'{name} must be JSON of type {wanted}, such as 3, true, ["a"] or {{"a": 1}}.'
        ) from None


def _not_json(constant: str) -> NoReturn:
    raise ValueError(constant)  # Python reads NaN and Infinity, which JSON cannot carry.


def _types(field: object, root: Schema) -> set[str]:
    """The JSON types that a field allows. It looks one step into unions and references."""
    if not isinstance(field, dict):
        return set()
    types: set[str] = set()
    for option in field.get("anyOf") or field.get("oneOf") or [field]:
        if "$ref" in option:
            option = root.get("$defs", {}).get(option["$ref"].removeprefix("#/$defs/"), {})
        named = option.get("type", [])
        types |= {named} if isinstance(named, str) else set(named)
    return types
