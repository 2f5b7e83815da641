"""`pkb call`."""

import click

from pkb.commands.model_options import ModelOptions, model_options, router_from


@click.command()
@model_options
def command(models: ModelOptions) -> None:
    """Talk to any MCP server."""
    router_from(models)
