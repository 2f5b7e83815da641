"""What pkb measures. Outside `exporters.exporting`, recording does nothing.

Short-circuits and cap refusals are counted where they are decided, in `pkb.tools.summaries`.
"""

from collections.abc import Mapping
from typing import Any

from mcp.types import CreateMessageRequestParams, CreateMessageResult
from opentelemetry import metrics

from pkb.tools.sampling import Model
from pkb.tools.summaries import cap_refusals, short_circuits

ACTIONS = ("accept", "decline", "cancel")

meter = metrics.get_meter("pkb")
calls = meter.create_counter("pkb.calls", description="Calls begun.")
errors = meter.create_counter("pkb.errors", description="Calls that failed.")
samples = meter.create_counter("pkb.samples", description="Replies from a model.")
forms = meter.create_counter("pkb.forms", description="Forms that the user answered.")
duration = meter.create_histogram(
    "pkb.call.duration",
    unit="s",
    description="Time from a call's first round to the end of its last.",
    # From a read, which takes a millisecond, to a form, which waits for a person.
    explicit_bucket_boundaries_advisory=[0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60],
)


def start_at_zero() -> None:
    """A series that first appears as 1 never rose, so an alert on its rate would miss that one."""
    short_circuits.add(0)
    cap_refusals.add(0)
    for source in ("client", "server"):
        samples.add(0, {"source": source})
    for action in ACTIONS:
        forms.add(0, {"outcome": action})


def count_answer(method: str, answer: Mapping[str, Any]) -> None:
    """Count the client's answer to a question of ours."""
    if method == "sampling/createMessage":
        samples.add(1, {"source": "client"})
    elif method == "elicitation/create":
        action = answer.get("action")
        forms.add(1, {"outcome": str(action) if action in ACTIONS else "malformed"})


def counted(model: Model) -> Model:
    """The server's own model, with its replies counted."""

    async def reply(request: CreateMessageRequestParams) -> CreateMessageResult:
        result = await model(request)
        samples.add(1, {"source": "server"})
        return result

    return reply
