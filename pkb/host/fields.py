"""One field of a form: what to tell the user about it, and what their answer means."""

import math
import re
from collections.abc import Callable
from datetime import date, datetime
from typing import Any

from jsonschema import Draft202012Validator
from pydantic import AnyUrl

Schema = dict[str, Any]
Value = str | int | float | bool | list[str]

BOOLEANS = {"y": True, "yes": True, "true": True, "n": False, "no": False, "false": False}
KINDS = {"boolean": "yes or no", "integer": "a whole number", "number": "a number"}
FORMATS: dict[str, tuple[str, Callable[[str], object]]] = {
    "email": ("an email address", re.compile(r"[^@\s]+@[^@\s]+").fullmatch),
    "uri": ("a URL", AnyUrl),
    "date": ("a date such as 2027-01-31", lambda text: str(date.fromisoformat(text)) == text),
    "date-time": (
        "a time such as 2027-01-31T09:30:00Z",
        lambda text: "T" in text and datetime.fromisoformat(text).tzinfo,
    ),
}
# Only the rules that MCP allows in a form. A `$ref` could fetch, and a `pattern` run for ever.
LIMITS = ("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")


def options(field: Schema) -> dict[str, str]:
    """The values to choose from, each with its label. Empty if the field is not a choice."""
    field = field.get("items", field)
    if "enum" in field:
        labels = dict(zip(field["enum"], field.get("enumNames", []), strict=False))
        return {value: labels.get(value, value) for value in field["enum"]}
    titled = field.get("oneOf") or field.get("anyOf") or []
    return {each["const"]: each.get("title", each["const"]) for each in titled if "const" in each}


def expected(field: Schema) -> str:
    """What to type, in a few words. Empty for plain text."""
    if options(field):
        return "numbers or names, with commas" if field.get("type") == "array" else "one of these"
    if field.get("format") in FORMATS:
        return FORMATS[field["format"]][0]
    return KINDS.get(field.get("type", ""), "")


def parse(text: str, field: Schema) -> Value:
    """The value that `text` stands for. Raises `ValueError` with what to type instead."""
    try:
        value = _convert(text.strip(), field)
    except (ValueError, KeyError):
        raise ValueError(f"Type {expected(field)}.") from None
    limits = {rule: field[rule] for rule in LIMITS if rule in field}
    for fault in Draft202012Validator(limits).iter_errors(value):
        raise ValueError(f"That breaks the form's rule: {fault.validator} {fault.validator_value}.")
    return value


def _convert(text: str, field: Schema) -> Value:
    if field.get("type") == "array":
        parts = [part.strip() for part in text.split(",") if part.strip()]
        return list(dict.fromkeys(_option(part, field) for part in parts))
    if options(field):
        return _option(text, field)
    match field.get("type"):
        case "boolean":
            return BOOLEANS[text.lower()]
        case "integer":
            return int(text)
        case "number":
            if not math.isfinite(float(text)):
                raise ValueError(text)
            return float(text)
    if field.get("format") in FORMATS and not FORMATS[field["format"]][1](text):
        raise ValueError(text)
    return text


def _option(text: str, field: Schema) -> str:
    """By its value or label first, since those may be numbers too, and then by its place."""
    choices = options(field)
    if text in choices or not choices:
        return text
    for value, label in choices.items():
        if text.casefold() in (str(value).casefold(), str(label).casefold()):
            return value
    return {str(place): value for place, value in enumerate(choices, 1)}[text]
