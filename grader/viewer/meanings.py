"""A line on what each frame means. Text between backticks is shown as code."""

from pkb.host.sequence import Arrow
from pkb.host.wire import HANDSHAKE, STATELESS

ERA_NAMES = {HANDSHAKE: "Handshake", STATELESS: "Stateless"}

# For each method: what the request means, and what its result means.
REQUESTS = {
    "initialize": (
        "The client opens a session. It proposes a protocol version, and says once what it can "
        "do for the server, in `capabilities`.",
        "The server settles the version and says what it offers. Both sides remember this for "
        "the rest of the session.",
    ),
    "server/discover": (
        "The client asks what the server supports. This opens no session: every request carries "
        "the version and the client's capabilities in `_meta`.",
        "The server lists its protocol versions and what it offers. It remembers nothing about "
        "this client.",
    ),
    "tools/list": (
        "The client asks which tools there are. The SDK also asks after a call to a tool that it "
        "has not seen listed, to check the result against `outputSchema`.",
        "Each tool has a name, a description and a JSON Schema for its arguments. That is all a "
        "model has to choose by.",
    ),
    "tools/call": (
        "The client calls a tool by `name`, with `arguments` that should fit its schema.",
        "The tool has finished. `content` is for the model to read; `structuredContent`, if "
        "present, is the result as data.",
    ),
    "resources/list": (
        "The client asks which resources there are: things to read, each named by a URI.",
        "The server lists names and URIs. The contents come only when they are read.",
    ),
    "resources/templates/list": (
        "The client asks for the URI patterns that it can fill in for itself.",
        "Each `uriTemplate` stands for a whole family of resources.",
    ),
    "resources/read": (
        "The client reads a resource by its `uri`. The application chooses what to read, where a "
        "model chooses what to call.",
        "The contents, with their MIME type. What to do with them is up to the client.",
    ),
    "prompts/list": (
        "The client asks which prompts there are, to offer them to the user.",
        "Each prompt has a name, and the arguments that the user fills in.",
    ),
    "prompts/get": (
        "The user has picked a prompt. The client asks the server to fill it in.",
        "Messages, ready for a model. No model has run yet: a prompt is only a template.",
    ),
    "completion/complete": (
        "The user is typing an argument, and the client asks how it might go on.",
        "The server's suggestions, a hundred at most.",
    ),
    "sampling/createMessage": (
        "Now the server asks: it wants a reply from the client's model. The call that needs it "
        "stays open meanwhile. Each side numbers its own requests, so this `id` may look familiar.",
        "The client returns the reply and names the `model` that it chose. The server never "
        "held a key.",
    ),
    "elicitation/create": (
        "The server asks the user a question, through the client. The call that needs the answer "
        "stays open meanwhile.",
        "The user's `action`: accept, decline or cancel. Only accept comes with `content`.",
    ),
    "subscriptions/listen": (
        "The client names the changes that it wants to hear about. This request stays open, and "
        "the notifications arrive on it.",
        "The server ends the subscription.",
    ),
    "roots/list": ("The server asks which folders it should work in.", "The client's folders."),
    "logging/setLevel": ("The client picks the lowest level of log to be sent.", "Noted."),
    "ping": ("Is the other side still there?", "It is."),
}

NOTIFICATIONS = {
    "initialized": "The handshake is over. A notification has no `id`, so it gets no reply.",
    "progress": "How far the work has come. `progressToken` says which request it belongs to.",
    "cancelled": "The sender no longer wants the request named by `requestId`; the work can stop.",
    "message": "A log line for the client. The stateless era deprecates these.",
    "resources/updated": "This resource has changed. A client that wants the new text reads it.",
    "resources/list_changed": "Resources have come or gone, so the client's list is out of date.",
    "tools/list_changed": "Tools have come or gone, so the client's list is out of date.",
    "prompts/list_changed": "Prompts have come or gone, so the client's list is out of date.",
    "subscriptions/acknowledged": "The server confirms which notifications it will send.",
}

ERRORS = {
    -1: "The user, or the client on their behalf, refused.",
    -32008: "The client has no model that can serve this request.",
    -32009: "The client tried a model, and it failed.",
    -32021: "The call needs a capability that this client did not declare.",
    -32600: "The request is not valid here.",
    -32601: "The receiver does not have this method.",
    -32602: "The parameters are wrong.",
    -32603: "The receiver failed.",
}

ASIDES = {
    ("client", "model"): "The client picks a model and gives it the prompt. It may ask the user "
    "first, change the prompt, or refuse.",
    ("model", "client"): "The model replies to the client. The server cannot see this step.",
    ("client", "user"): "The client shows the question, in whatever way suits its interface.",
    ("user", "client"): "The user answers. They can always decline or cancel instead.",
}


def meaning(arrow: Arrow, trace: list[Arrow]) -> str:
    """Explain one arrow of `trace`."""
    if arrow.kind == "aside":
        return f"Not a frame: this happens outside MCP. {ASIDES[arrow.source, arrow.target]}"
    if arrow.kind == "notification":
        name = arrow.method.removeprefix("notifications/")
        return NOTIFICATIONS.get(name, "A notification: it has no `id`, so it gets no reply.")
    if arrow.kind == "input_required":
        return _input_required(arrow, trace)
    if arrow.kind == "error":
        return _error(arrow)
    request, result = REQUESTS.get(arrow.method, ("A request.", "The request succeeded."))
    if arrow.kind == "result":
        return result
    if arrow.answers:
        return (
            f"The same call again, under a new `id`. `inputResponses` answers frame "
            f"{arrow.answers}, and any `requestState` goes back untouched, so the server can go on "
            "without having remembered anything."
        )
    return request


def _input_required(arrow: Arrow, trace: list[Arrow]) -> str:
    answered = any(other.answers == arrow.number for other in trace)
    return (
        "A stateless server cannot send a request, so it ends the call with its questions in "
        "`inputRequests`. "
    ) + (
        "What it must remember travels with them, sealed, in `requestState`."
        if answered
        else "No later call answers them: the client gave up, and the server is never told."
    )


def _error(arrow: Arrow) -> str:
    if "error" not in arrow.message:
        return (
            "The tool failed, but the protocol did not: this is a result with `isError`. The "
            "model gets to read the text, and can try something else."
        )
    reason = ERRORS.get(arrow.message["error"].get("code"), "")
    return f"A JSON-RPC error takes the place of a result. {reason}".strip()
