"""Turn whatever ended a session into a message with a cause and a next step."""

import httpx2
from mcp import MCPError, types
from mcp.client import InputRequiredRoundsExceededError
from mcp.client.oauth import AuthorizationRequiredError, OAuthError
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError
from pydantic import ValidationError


class HostError(Exception):
    """A failure whose message is ready for the user."""


def leaves_connection_open(error: Exception) -> bool:
    """Whether one request failed, so that a chat can go on to the next."""
    one_request = HostError | MCPError | OAuthError | InputRequiredRoundsExceededError
    return isinstance(error, one_request) and not isinstance(error, ConnectionClosedError)


def explain(error: BaseException) -> str:
    match error:
        case BaseExceptionGroup():  # The SDK's task groups wrap all that passes through them.
            return "\n".join(dict.fromkeys(map(explain, error.exceptions)))
        case HostError():
            return str(error)
        case AuthorizationRequiredError():
            scopes = " ".join(error.challenge.scopes) if error.challenge else ""
            return (
                f"{error}. Run this in a terminal to sign in, or put a token"
                f"{f' for {scopes}' if scopes else ''} in a variable and name it with --token-env."
            )
        case OAuthError(reason="invalid_url"):
            return f"{error}, such as http://127.0.0.1:8000/mcp."
        case OAuthError():
            return f"Signing in failed: {error}. {error.description or ''}".strip()
        case httpx2.HTTPError():
            return (
                f"No reply from the server ({str(error) or type(error).__name__}). Is it running?"
            )
        case ConnectionClosedError():
            return "The server closed the connection. It may have crashed."
        case RequestTimeoutError():
            return "The server did not answer in time. Try again."
        case MCPError(code=types.URL_ELICITATION_REQUIRED, data={"elicitations": [*pages]}):
            urls = "".join(f"\n  {page.get('url')}" for page in pages if isinstance(page, dict))
            return f"The server wants a visit to these pages. Then call the tool again.{urls}"
        case MCPError():
            return f"{error.message} (code {error.code})"
        case InputRequiredRoundsExceededError():
            return (
                f"The server was still asking after {error.max_rounds} rounds. Report it as a bug."
            )
        case ValidationError():
            return f"The server's reply breaks the protocol: {error}"
        case _:
            return f"{type(error).__name__}: {error}"
