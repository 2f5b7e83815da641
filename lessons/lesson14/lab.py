"""Lesson 14's lab: start a server as a host does, then pass a call from worker to worker."""

import logging
import os
import secrets
import sys
import tempfile
from pathlib import Path
from unittest import mock

import anyio
from mcp import Client, MCPError, StdioServerParameters
from mcp.server import MCPServer
from mcp.server.request_state import RequestStateSecurity
from mcp.types import ElicitRequestParams, ElicitResult, InputRequiredResult

from lessons.lesson14.lab_server import build

SCRIPT = Path(__file__).with_name("lab_server.py").absolute()
ANSWER = ElicitResult(action="accept", content={"name": "Ada"})


async def person(context: object, params: ElicitRequestParams) -> ElicitResult:
    return ANSWER


def connect(server: MCPServer | StdioServerParameters, mode: str) -> Client:
    return Client(server, mode=mode, elicitation_callback=person, validate_tool_results=False)


# --8<-- [start:host]
async def start_as_a_host_does(mode: str) -> None:
    with tempfile.TemporaryDirectory() as somewhere:
        entry = StdioServerParameters(
            command=sys.executable, args=[str(SCRIPT), "--vault", "~/notes"], cwd=somewhere
        )
        async with connect(entry, mode) as client:
            result = await client.call_tool("surroundings")
    for name, value in result.structured_content.items():
        print(f"  {name}: {value}")
    # --8<-- [end:host]


# --8<-- [start:workers]
async def hand_over(first: MCPServer, second: MCPServer, mode: str) -> str:
    async with connect(first, mode) as client:
        paused = await client.session.call_tool("greet", allow_input_required=True)
    if not isinstance(paused, InputRequiredResult):
        return "the first worker did it all, in one round"
    answers = dict.fromkeys(paused.input_requests or {}, ANSWER)
    async with connect(second, mode) as client:
        try:
            result = await client.call_tool(
                "greet", input_responses={**answers}, request_state=paused.request_state
            )
        except MCPError as error:
            return f"the second worker said {error.code} {error.message!r}"
    return f"the second worker said {result.structured_content['result']!r}"


async def two_workers(mode: str) -> None:
    print(f"  a key each: {await hand_over(build(), build(), mode)}")
    shared = RequestStateSecurity(keys=[secrets.token_hex(32)])
    print(f"  one key:    {await hand_over(build(shared), build(shared), mode)}")
    # --8<-- [end:workers]


async def main(mode: str) -> None:
    print("A real process, from a terminal where PKB_VAULT is set:")
    with mock.patch.dict(os.environ, PKB_VAULT="my-folder"):
        await start_as_a_host_does(mode)
    print("A call that asks, and two workers:")
    logging.disable(logging.WARNING)  # The SDK would log the refusal that we are about to print.
    try:
        await two_workers(mode)
    finally:
        logging.disable(logging.NOTSET)


if __name__ == "__main__":
    anyio.run(main, "auto")
