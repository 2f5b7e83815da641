"""Make recorded frames the same on every run, so that a trace can be committed and compared."""

import re
from typing import Any

from pkb.host.wire import Frame

# The fields whose values are random by design, and what to call them instead.
RANDOM_FIELDS = {
    "requestState": "sealed state",
    "traceparent": "trace context",
    "elicitationId": "elicitation id",
}
LOOPBACK_PORT = re.compile(r"\b(127\.0\.0\.1|localhost):\d+")


def masked(frames: list[Frame]) -> list[Frame]:
    """A copy of `frames` with a placeholder for each random value and each loopback port.

    Equal values get equal placeholders, so you can still see a client echo the server's state.
    """
    seen: dict[str, dict[str, int]] = {field: {} for field in RANDOM_FIELDS}

    def mask(value: Any, field: str = "") -> Any:
        if isinstance(value, dict):
            return {key: mask(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [mask(item) for item in value]
        if not isinstance(value, str):
            return value
        if field in RANDOM_FIELDS:
            number = seen[field].setdefault(value, len(seen[field]) + 1)
            return f"({RANDOM_FIELDS[field]} {number})"
        return LOOPBACK_PORT.sub(r"\1:PORT", value)

    return [Frame(sender=frame["sender"], message=mask(frame["message"])) for frame in frames]
