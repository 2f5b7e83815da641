"""Connect to the student's server, and gather the logs, metrics and spans that come out."""

import json
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from mcp import MCPError
from mcp.types import CallToolResult, Request

from grader.checking import Line, fail
from grader.student import bridge
from tests.lesson10 import drivers


@dataclass
class Seen:
    stderr: str = ""
    points: list = field(default_factory=list)
    spans: list = field(default_factory=list)
    cancelled: list = field(default_factory=list)  # Methods whose cancellation reached the SDK.

    @property
    def lines(self):
        return [parsed(line) for line in self.stderr.splitlines()]

    @property
    def calls(self):
        return [line for line in self.lines if line.get("message") == "call"]

    def series(self, name, value="value"):
        """A metric's values, by their labels written as "a=1 b=2"."""
        return {
            " ".join(f"{k}={v}" for k, v in sorted(point["attributes"].items())): point[value]
            for point in self.points
            if point["name"] == name
        }

    def expect_no(self, **secrets):
        """Look for the start of each secret, so that a shortened copy is found too."""
        places = {
            "log line": self.stderr.splitlines(),
            "metric": [f"{point['name']} {point['attributes']}" for point in self.points],
            "span": [f"{key} = {value}" for span in self.spans for key, value in span.items()],
        }
        for what, secret in secrets.items():
            for place, texts in places.items():
                for text in texts:
                    if (at := text.lower().find(secret[:10].lower())) >= 0:
                        excerpt = text[:300] if at < 250 else f"...{text[at - 100 : at + 100]}"
                        fail(f"The {what.replace('_', ' ')} is in this {place}: {excerpt}")


def parsed(line):
    try:
        value = json.loads(line)
    except ValueError:
        value = None
    if not isinstance(value, dict):
        fail(
            f"This line on stderr is not a JSON object: {line[:200]!r}",
            why="A log collector reads one line at a time, and takes each for a whole record.",
        )
    return value


def take_stderr(homework):
    """The log is the answer here, so keep it out of the feedback's "Your code printed"."""
    stderr, homework.stderr = homework.stderr, ""
    return stderr


async def call_by_hand(client, **params):
    """Call read_note with `params` that the SDK's client would not send."""
    request = Request[dict, str](method="tools/call", params={"name": "read_note", **params})
    with suppress(MCPError):
        await client.sdk.session.send_request(request, CallToolResult)


@asynccontextmanager
async def watch(homework, notes, *signals, answers=(), replies=(), **options):
    """A client, and a `Seen` that is filled in when the block ends."""
    line, seen = Line(), Seen()
    served = homework.run(drivers.serve, line, dict(notes), signals, **options)
    try:
        async with homework.client(
            bridge.transport(line), answers=answers, replies=replies
        ) as client:
            yield client, seen
        vars(seen).update(await served)
    finally:
        seen.stderr = take_stderr(homework)
