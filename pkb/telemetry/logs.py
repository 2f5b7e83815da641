"""JSON lines on stderr. Stdout belongs to the protocol."""

import json
import linecache
import logging
import sys
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any


def log_event(event: str, level: str = "info", /, **fields: object) -> None:
    """Write one line. The caller vouches that no field holds a note's text or id, or a token."""
    time = datetime.now(UTC).isoformat(timespec="milliseconds")
    line = json.dumps({"time": time, "level": level, "event": event, **fields})
    with suppress(OSError):  # A write that succeeded must not fail because the log is full.
        sys.stderr.write(line + "\n")  # In one piece, so that workers' lines do not mingle.


def capture_logging() -> None:
    """Turn the warnings of every library, and of pkb's other modules, into such lines too."""
    logging.basicConfig(level=logging.WARNING, handlers=[AsEvent()], force=True)
    logging.captureWarnings(True)


class AsEvent(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        log_event("log", record.levelname.lower(), **without_values(record))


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
    if record.exc_info and record.exc_info[1]:
        error = first_cause(record.exc_info[1])
        fields["exception"] = type(error).__name__
        frames = traceback.extract_tb(error.__traceback__)
        fields["stack"] = [f"{each.filename}:{each.lineno} {each.name}" for each in frames]
    return fields


def first_cause(error: BaseException) -> BaseException:
    """The SDK wraps a tool's exception, and a task group wraps a task's."""
    inner = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__
    return first_cause(inner) if inner else error
