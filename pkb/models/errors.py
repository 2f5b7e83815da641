"""What can go wrong between a sampling request and its reply."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

import anyio
from mcp import MCPError

CANNOT_SERVE = -32008
EXECUTION_FAILED = -32009


class ConfigurationError(ValueError):
    """A strategy or a catalogue cannot be used as it is set up."""


class SamplingError(MCPError):
    """The request cannot be served. No model saw it, so nothing was spent."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(CANNOT_SERVE, message, {"cause": cause})


class SamplingExecutionError(MCPError):
    """The request went to a model, and no usable reply came back."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(EXECUTION_FAILED, message, {"cause": cause})
        self.cause = cause


@contextmanager
def explained(sdk: ModuleType, base_url: str, seconds: float) -> Iterator[None]:
    """Bound a call to a provider, and name its failures. Both SDKs give theirs the same names."""
    try:
        with anyio.fail_after(seconds):
            yield
    except TimeoutError:
        advice = "Allow more with --set timeout=SECONDS."
        message = f"Timed out: no reply in {seconds:g} seconds. {advice}"
        raise SamplingExecutionError("timeout", message) from None
    except sdk.APIConnectionError:
        message = f"Could not reach {base_url}. Check that it is up, and check --base-url."
        raise SamplingExecutionError("unreachable", message) from None
    except sdk.APIStatusError as error:
        raise _http_failure(error.status_code, error.body) from None
    except json.JSONDecodeError:
        raise malformed("it is not JSON") from None


def _http_failure(status: int, body: object) -> SamplingExecutionError:
    """Name the cause of an error status, and the way forward."""
    if status == 401:  # Providers quote part of the key in this reply, so none of it is passed on.
        return SamplingExecutionError("bad_key", "The API key was refused (HTTP 401). Check it.")
    cause, advice = {
        402: ("no_credit", "Add credit to the account."),
        403: ("forbidden", "Check what this key is allowed to do."),
        404: ("not_found", "Check --model and --base-url."),
        429: ("rate_limit", "That is a rate limit or a quota: wait, then try again."),
    }.get(status, ("provider_error", "Try again, or use another model."))
    return SamplingExecutionError(cause, f"HTTP {status}. {advice} It said: {_message_in(body)}")


def error_in_reply(body: object) -> SamplingExecutionError:
    """For a failure after the status line was sent, which is how OpenRouter reports some."""
    message = f"The reply is an error, though sent as HTTP 200. It said: {_message_in(body)}"
    return SamplingExecutionError("error_in_reply", message)


def refusal(explanation: str | None) -> SamplingExecutionError:
    return SamplingExecutionError(
        "refusal", f"The model refused: {explanation or 'no reason given'}"
    )


def malformed(what: str) -> SamplingExecutionError:
    return SamplingExecutionError("malformed_reply", f"The reply is malformed: {what}.")


def _message_in(body: object) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return str(body or "nothing")
