"""How a tool calls the vault, whose methods block and raise errors of their own."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import anyio.to_thread
from mcp.server.mcpserver.exceptions import ToolError

from pkb.notes.errors import NoteError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


async def in_thread(
    work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Run `work` without stalling other calls. Once begun it finishes, even if cancelled."""
    try:
        return await anyio.to_thread.run_sync(functools.partial(work, *args, **kwargs))
    except NoteError as error:
        # The SDK withholds the text of any other kind of exception.
        raise ToolError(str(error)) from error
