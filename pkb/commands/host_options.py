"""The options that `pkb call` and `pkb chat` share: which server, and what it may spend."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import click

from pkb.commands.model_options import ModelOptions, model_options
from pkb.commands.paths import UserPath


@dataclass(frozen=True)
class HostOptions:
    vault: Path | None
    server: str | None
    env: tuple[str, ...]
    token_env: str | None
    era: str | None
    models: ModelOptions
    explain: bool
    yes: bool
    max_calls: int
    max_tokens: int
    show_sequence: bool

    @property
    def url(self) -> str | None:
        is_url = self.server and self.server.lower().startswith(("http://", "https://"))
        return self.server if is_url else None


def host_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options. It receives them as one argument, `options: HostOptions`."""

    @click.option(
        "--vault",
        type=UserPath(exists=True, file_okay=False),
        help="Use pkb's own server on this folder of notes.",
    )
    @click.option("--server", metavar="COMMAND|URL", help="Use any MCP server.")
    @click.option(
        "--env",
        multiple=True,
        metavar="NAME[=VALUE]",
        help="Pass this environment variable to the COMMAND.",
    )
    @click.option(
        "--token-env",
        metavar="NAME",
        help="Send the URL the bearer token in this variable, in place of signing in.",
    )
    @click.option(
        "--era",
        type=click.Choice(["handshake", "stateless", "2025-11-25", "2026-07-28"]),
        metavar="handshake|stateless",
        help="Speak this protocol era. By default, the newest that the server has.",
    )
    @model_options
    @click.option("--explain", is_flag=True, help="Say why each model was chosen.")
    @click.option("--yes", is_flag=True, help="Let the server use a paid model without asking.")
    @click.option(
        "--max-calls",
        type=click.IntRange(min=0),
        default=10,
        show_default=True,
        help="The model calls that the server may make.",
    )
    @click.option(
        "--max-tokens",
        type=click.IntRange(min=0),
        default=200_000,
        show_default=True,
        help="The tokens that those calls may use in all.",
    )
    @click.option("--show-sequence", is_flag=True, help="Draw what went over the wire.")
    @functools.wraps(command)
    def run(**values: Any) -> None:
        options = HostOptions(**{each.name: values.pop(each.name) for each in fields(HostOptions)})
        if (options.vault is None) == (options.server is None):
            raise click.UsageError("Give one of --vault DIR and --server COMMAND|URL.")
        if options.token_env and not options.url:
            raise click.UsageError("--token-env needs --server URL.")
        if options.env and (options.vault or options.url):
            raise click.UsageError("--env needs --server COMMAND.")
        command(options=options, **values)

    return run
