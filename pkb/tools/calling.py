"""How a tool calls the vault, whose methods block and raise errors of their own."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import ParamSpec, TypeVar

import anyio
import anyio.to_thread
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from pkb.notes.errors import NoteError
from pkb.notes.vault import Vault

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@contextlib.contextmanager
def explained() -> Iterator[None]:
    """Let the model read a `NoteError`. The SDK withholds the text of all but a `ToolError`."""
    try:
        yield
    except NoteError as error:
        raise ToolError(str(error)) from error


async def in_thread(
    work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Run `work` without stalling other calls. Once begun it finishes, even if cancelled."""
    with explained():
        return await anyio.to_thread.run_sync(functools.partial(work, *args, **kwargs))


async def indexed(vault: Vault, ctx: Context | None = None) -> None:
    """Wait for the index here, where a client sees progress and can cancel, not in a thread."""
    reported = -1
    while progress := vault.index.progress:
        done, total = progress
        if ctx and total and done > reported:
            await ctx.report_progress(done, total, "Indexing the notes")
            reported = done
        await anyio.sleep(0.05 if total else 0.005)  # Each look takes time from the indexer.
