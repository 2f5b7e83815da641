"""`nox -s demo`: watch the finished server work on sample notes."""

import asyncio

import click

from grader.commands.lab import ERAS
from grader.labs.demo import tour
from pkb.host.wire import STATELESS


@click.command()
@click.option("--era", type=click.Choice(ERAS), default=STATELESS, show_default=True)
def command(era: str) -> None:
    """Show what pkb does, on a throwaway copy of the sample notes. No key is needed."""
    asyncio.run(tour(ERAS[era]))
