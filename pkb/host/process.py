"""Start a server as a child process."""

import os
import shlex
import threading
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import Any, TextIO

from mcp.client.stdio import StdioServerParameters, stdio_client

from pkb.host.errors import HostError
from pkb.host.terminal import Terminal

LONGEST_LOG_LINE = 8192


@asynccontextmanager
async def child_process(
    command: str, variables: Sequence[str], terminal: Terminal
) -> AsyncIterator[tuple[Any, Any]]:
    """A stdio transport. No shell is involved, and the child gets none of the user's keys."""
    program, *arguments = words_of(command)
    server = StdioServerParameters(command=program, args=arguments, env=_environment(variables))
    async with AsyncExitStack() as stack:
        log = stack.enter_context(_relayed_to(terminal))
        try:
            streams = await stack.enter_async_context(stdio_client(server, errlog=log))
        except OSError as error:
            raise HostError(
                f"Could not start {program}: {error.strerror}. --server takes a command in "
                "quotes, or a URL that begins with http:// or https://."
            ) from None
        yield streams


def words_of(command: str, *, windows: bool = os.name == "nt") -> list[str]:
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if windows:  # There a backslash parts folders, and an apostrophe is part of a name.
        lexer.escape, lexer.quotes = "", '"'
    try:
        words = list(lexer)
    except ValueError as error:
        raise HostError(f"The --server command cannot be read: {error}.") from None
    if not words:
        raise HostError("The --server command is empty. Give a command or a URL.")
    return words


def _environment(variables: Sequence[str]) -> dict[str, str]:
    """What the child gets beyond the SDK's few, such as PATH and HOME."""
    environment = {"PKB_HOME": os.environ["PKB_HOME"]} if "PKB_HOME" in os.environ else {}
    for variable in variables:
        name, equals, value = variable.partition("=")
        if not equals and name not in os.environ:
            raise HostError(f"{name} is not set. Set it, or write --env {name}=VALUE.")
        environment[name] = value if equals else os.environ[name]
    return environment


@contextmanager
def _relayed_to(terminal: Terminal) -> Iterator[TextIO]:
    """A file to be the child's stderr. With ours, it could write straight to the terminal."""
    reading, writing = os.pipe()

    def relay() -> None:
        with open(reading, encoding="utf-8", errors="replace") as log:
            while line := log.readline(LONGEST_LOG_LINE):
                terminal.quote(line)

    thread = threading.Thread(target=relay, daemon=True)
    thread.start()
    try:
        with open(writing, "w", encoding="utf-8") as log:
            yield log
    finally:
        thread.join(timeout=2)  # Let its last words through. They often say why it stopped.
