"""`pkb config`: the snippet that adds this server to a host."""

import json
import sys
from pathlib import Path

import click

from pkb.commands.paths import UserPath

# Each host's key for its servers, and where its user puts the snippet.
HOSTS = {
    "claude-desktop": ("mcpServers", "claude_desktop_config.json (Settings > Developer)"),
    "claude-code": ("mcpServers", ".mcp.json in your project"),
    "vscode": ("servers", ".vscode/mcp.json in your workspace"),
    "cursor": ("mcpServers", "~/.cursor/mcp.json"),
}


@click.command()
@click.argument("host", type=click.Choice(list(HOSTS), case_sensitive=False))
@click.option(
    "--vault",
    default=".",
    type=UserPath(exists=True, file_okay=False, resolve_path=True),
    help="The folder of Markdown notes. By default, the current one.",
)
@click.option("--read-only", is_flag=True, help="Leave out the tools that change notes.")
def command(host: str, vault: Path, read_only: bool) -> None:
    """Print the settings that add pkb to a host."""
    key, place = HOSTS[host]
    # A host has neither your PATH nor your working folder, so both paths are whole. With -P,
    # Python imports nothing from the folder that the host happens to start it in.
    arguments = ["-P", "-m", "pkb", "serve", "--vault", str(vault)]
    if read_only:
        arguments.append("--read-only")
    server = {"type": "stdio", "command": sys.executable, "args": arguments}
    if host == "claude-desktop":
        del server["type"]
    click.echo(f"To serve {vault}, merge this into {place}:", err=True)
    click.echo(json.dumps({key: {"pkb": server}}, indent=2))
