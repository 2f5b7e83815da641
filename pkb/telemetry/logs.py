"""JSON lines on stderr. Stdout belongs to the protocol."""

import json
import linecache
import logging
import traceback
from datetime import UTC, datetime
from typing import Any

logger = logging.getLogger("pkb.events")


def log_event(event: str, level: int = logging.INFO, /, **fields: object) -> None:
    """Write one line. The caller vouches that no field holds a note's text or id, or a token."""
    logger.log(level, event, extra={"fields": fields})


def log_to_stderr() -> None:
    """Send our events, and everyone's warnings, to stderr as JSON."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logger.setLevel(logging.INFO)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = {"time": time, "level": record.levelname.lower()}
        if record.name == logger.name:
            return json.dumps({**line, "event": record.msg, **vars(record)["fields"]})
        return json.dumps({**line, "event": "log", **without_values(record)})


def without_values(record: logging.LogRecord) -> dict[str, Any]:
    """What another module logged, less anything that it learned while running.

    The SDK logs URIs and the text of errors, and those name notes. No list of things to hide could
    be complete, so we keep only what is in the program's source: the message with its `%s` blanks
    unfilled, and the places that an exception passed through.
    """
    fields: dict[str, Any] = {"logger": record.name, "at": f"{record.filename}:{record.lineno}"}
    # An f-string arrives already filled in, so it is not found in the source.
    if f'"{record.msg}"' in "".join(linecache.getlines(record.pathname)):
        fields["message"] = str(record.msg)
    if record.exc_info and (error := record.exc_info[1]):
        while error.__cause__:
            error = error.__cause__
        fields["exception"] = type(error).__name__
        frames = traceback.extract_tb(error.__traceback__)
        fields["stack"] = [f"{each.filename}:{each.lineno} {each.name}" for each in frames]
    return fields
