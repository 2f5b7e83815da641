"""The `pkb` command."""

import importlib
from typing import Any

import click

COMMANDS = ["serve", "call", "chat", "config"]


class Commands(click.Group):
    """Loads a command's module on demand, so that one command does not pay for the others."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"pkb.commands.{cmd_name}").command
        return command

    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows, Click would expand arguments, quoted or not: `$$x$$` would be saved as `$x$`.
        return super().main(*args, windows_expand_args=False, **options)


@click.group(cls=Commands)
@click.version_option(package_name="pkb-course")
def main() -> None:
    """Serve a folder of Markdown notes over MCP, or talk to any MCP server."""
