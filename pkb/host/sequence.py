"""Read frames as the arrows of a sequence diagram, and draw it for a terminal."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from rich.cells import cell_len, set_cell_size

from pkb.host.wire import Frame

Party = Literal["model", "user", "client", "server"]
Kind = Literal["request", "notification", "result", "input_required", "error", "aside"]

# Whom a client turns to when the server sends it each of these questions.
ASKED: dict[str, Party] = {"sampling/createMessage": "model", "elicitation/create": "user"}
LISTED = {
    "tools": "tool",
    "resources": "resource",
    "resourceTemplates": "template",
    "prompts": "prompt",
}
OPENINGS = ("initialize", "server/discover")


@dataclass
class Arrow:
    """A frame, or an aside: what the client must have asked or heard, going by the frames."""

    source: Party
    target: Party
    kind: Kind
    label: str
    detail: str
    method: str  # For a reply, the method of the request that it answers.
    message: dict[str, Any]
    number: int | None = None  # An aside is no frame, so it has none.
    answers: int | None = None  # The number of the frame that this one answers.
    opens: bool = False  # Whether it begins a connection after the first.


def arrows(frames: list[Frame]) -> list[Arrow]:
    """The frames in order, with asides around each question that got an answer."""
    wire = list(_paired(frames))
    before: dict[int | None, list[Arrow]] = {}
    after: dict[int | None, list[Arrow]] = {}
    for arrow in wire:
        if arrow.answers is not None:
            asking = wire[arrow.answers - 1]
            for question, answer in _answered(asking, arrow):
                there, back = _asides(question, answer)
                after.setdefault(asking.number, []).append(there)
                before.setdefault(arrow.number, []).append(back)
    return [
        each
        for arrow in wire
        for each in (*before.get(arrow.number, ()), arrow, *after.get(arrow.number, ()))
    ]


def _paired(frames: list[Frame]) -> Iterator[Arrow]:
    # Each side numbers its own requests, so an id alone does not say which one a reply is for.
    requests: dict[tuple[Party, str], Arrow] = {}
    questions: dict[str, int] = {}
    discovery_failed = False
    for number, frame in enumerate(frames, start=1):
        source, message = frame["sender"], frame["message"]
        target: Party = "server" if source == "client" else "client"
        if method := message.get("method"):
            kind: Kind = "request" if "id" in message else "notification"
            arrow = Arrow(source, target, kind, method, _subject(message), method, message, number)
            # A client whose discovery fails tries the handshake, on the same connection.
            arrow.opens = method in OPENINGS and number > 1 and not discovery_failed
            requests[source, repr(message.get("id", ...))] = arrow
            for key in _table(message, "params", "inputResponses"):
                arrow.answers = questions.get(key)
        else:
            request = requests.get((target, repr(message.get("id"))))
            arrow = Arrow(source, target, *_outcome(message), "", message, number)
            if request:
                arrow.method, arrow.answers = request.method, request.number
            questions |= dict.fromkeys(_table(message, "result", "inputRequests"), number)
        discovery_failed = (arrow.method, arrow.kind) == ("server/discover", "error")
        yield arrow


def _answered(asking: Arrow, answering: Arrow) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """The questions for a model or a user in one frame, each with its answer from the other."""
    if asking.kind == "input_required":
        questions = _table(asking.message, "result", "inputRequests")
        answers = _table(answering.message, "params", "inputResponses")
        pairs = [(_table(questions, key), _table(answers, key)) for key in questions]
    else:
        pairs = [(asking.message, _table(answering.message, "result"))]
    return [(q, answer) for q, answer in pairs if answer and str(q.get("method")) in ASKED]


def _asides(question: dict[str, Any], answer: dict[str, Any]) -> tuple[Arrow, Arrow]:
    method, params = question["method"], _table(question, "params")
    party = ASKED[method]
    if party == "model":
        there = ("prompt", _text(params.get("messages")))
        back = ("reply", f"[{answer.get('model')}] {_text(answer)}")
    else:
        there = ("form", str(params.get("message", "")))
        back = (str(answer.get("action")), _values(_table(answer, "content")))
    return (
        Arrow("client", party, "aside", *there, method, params),
        Arrow(party, "client", "aside", *back, method, answer),
    )


def _subject(message: dict[str, Any]) -> str:
    """What a request or a notification is about, in a few words."""
    params = _table(message, "params")
    if "progress" in params:
        return f"{params['progress']} of {params.get('total', '?')}"
    subject = str(params.get("name") or params.get("uri") or params.get("protocolVersion") or "")
    return f"{subject} + answers" if "inputResponses" in params else subject


def _outcome(message: dict[str, Any]) -> tuple[Kind, str, str]:
    """A reply's kind, its label and its gist."""
    result = _table(message, "result")
    if error := _table(message, "error"):
        return "error", f"error {error.get('code')}", str(error.get("message", ""))
    if result.get("isError"):
        return "error", "isError", _text(result)
    if result.get("resultType") == "input_required":
        questions = _table(result, "inputRequests")
        methods = [str(_table(questions, key).get("method")) for key in questions]
        return "input_required", "input_required", ", ".join(methods)
    for field, noun in LISTED.items():
        if isinstance(items := result.get(field), list):
            return "result", "result", f"{len(items)} {noun}{'' if len(items) == 1 else 's'}"
    gist = _text(result) or result.get("action") or result.get("protocolVersion")
    choices = result.get("supportedVersions") or _table(result, "completion").get("values")
    return "result", "result", str(gist or _values(choices))


def _text(value: Any) -> str:
    """The text in a result, a message, a content block, or a list of them."""
    if isinstance(value, list):
        return "\n\n".join(filter(None, map(_text, value)))
    if isinstance(value, dict):
        for key in ("text", "content", "contents", "messages", "resource"):
            if key in value and (text := _text(value[key])):
                return text
        return f"({value['type']})" if value.get("type") in ("image", "audio") else ""
    return value if isinstance(value, str) else ""


def _values(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return json.dumps(value, ensure_ascii=False) if value else ""


def _table(value: Any, *path: str) -> dict[str, Any]:
    """The object at `path`, or an empty one: a peer may put anything in a frame."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


# The columns between the three lifelines. With the margin for numbers, a line is 79 wide.
LEFT, RIGHT = 23, 48


def diagram(frames: list[Frame]) -> str:
    """A sequence diagram that fits 80 columns, and holds no character that moves a cursor."""
    lines = [f"{'model / user':<26}client{'server':>47}"]
    for arrow in arrows(frames):
        if arrow.opens:
            lines.append(_rule("new connection"))
        if arrow.kind == "aside":
            ends = ("◄", "┤") if arrow.source == "client" else ("├", "►")
            lanes = _shaft(arrow, LEFT, "┄", *ends) + " " * RIGHT + "│"
        else:
            ends = ("├", "►") if arrow.source == "client" else ("◄", "┤")
            lanes = "│" + " " * LEFT + _shaft(arrow, RIGHT, "─", *ends)
        lines.append(f"{arrow.number or '':>4} {lanes}")
    return "\n".join([*lines, _rule("connection closed")])


def _rule(text: str) -> str:
    return f"     │{' ' * LEFT}╞{f' {text} ':═^{RIGHT}}╡"


def _shaft(arrow: Arrow, width: int, line: str, start: str, end: str) -> str:
    """An arrow and the lifeline at each end of it, `width` columns apart."""
    start, end = start.replace("◄", "│◄"), end.replace("►", "►│")
    words = " ".join(": ".join(filter(None, (arrow.label, arrow.detail)))[:400].split())
    text = "".join(character if character.isprintable() else "?" for character in words)
    room = width - 5
    if cell_len(text) > room:
        text = set_cell_size(text, room - 1) + "…"
    return f"{start}{line} {text} {line * (room - cell_len(text) + 1)}{end}"
