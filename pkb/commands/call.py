"""`pkb call`: call one tool of any MCP server."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pkb.commands.host_options import HostOptions, host_options
from pkb.commands.paths import UserPath

if TYPE_CHECKING:
    from pkb.host.connection import Connection
    from pkb.host.remote import Remote


@click.command()
@click.argument("tool", required=False)
@click.argument("arguments", nargs=-1, metavar="[KEY=VALUE]...")
@host_options
@click.option("--json", "as_json", is_flag=True, help="Print the whole result, as JSON.")
@click.option(
    "--save",
    type=UserPath(dir_okay=False),
    help="Save the file that the result links to.",
)
def command(
    options: HostOptions,
    tool: str | None,
    arguments: tuple[str, ...],
    as_json: bool,
    save: Path | None,
) -> None:
    """Call one tool of any MCP server.

    With no TOOL, list the tools. A VALUE is text, or JSON where the tool wants another type.

    \b
    pkb call --vault notes summarize note_id=ideas/garden
    pkb call --server "python server.py" add a=1 b=2
    """
    if save and (save.exists() or not save.parent.is_dir()):
        raise click.UsageError(f"--save {save}: name a new file, in a folder that exists.")

    from pkb.commands.hosting import run_host
    from pkb.host.calling import call_tool, list_tools
    from pkb.host.saving import save_link

    async def work(connection: Connection, remote: Remote | None) -> None:
        if tool is None:
            list_tools(connection, as_json=as_json)
            return
        result = await call_tool(connection, tool, arguments, as_json=as_json)
        if save:
            size = await save_link(result, save, connection.client, remote)
            connection.terminal.say(f"Saved {save} ({size:,} bytes).")

    run_host(options, work)
