"""`pkb chat`: talk to a model that can use a server's tools."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from pkb.commands.host_options import HostOptions, host_options

if TYPE_CHECKING:
    from pkb.host.connection import Connection
    from pkb.host.remote import Remote


@click.command()
@click.argument("message", nargs=-1)
@host_options
@click.option(
    "--max-steps",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    help="The model calls that one of your messages may lead to.",
)
@click.option(
    "--allow", multiple=True, metavar="TOOL", help="Run this destructive tool without asking."
)
def command(
    options: HostOptions, message: tuple[str, ...], max_steps: int, allow: tuple[str, ...]
) -> None:
    """Talk to a model that can use a server's tools.

    With a MESSAGE, answer it and stop. Otherwise take one message a line, until /quit.
    """
    from pkb.commands.hosting import run_host
    from pkb.host.conversation import Conversation
    from pkb.host.dialogue import talk

    async def work(connection: Connection, remote: Remote | None) -> None:
        conversation = Conversation(connection, max_steps=max_steps, allowed=allow)
        if message:
            await conversation.reply_to(" ".join(message))
        else:
            await talk(conversation, connection.terminal)

    run_host(options, work)
