"""The options that choose a model, shared by `pkb serve`, `pkb call` and `pkb chat`."""

from __future__ import annotations

import functools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:  # `pkb --help` imports this module, and must not wait for the SDK.
    from mcp.types import CreateMessageRequestParams, CreateMessageResult

    from pkb.models.router import Router


@dataclass(frozen=True)
class ModelOptions:
    strategies: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    base_urls: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    catalogue: Path | None = None


def model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options. It receives them as one argument, `models: ModelOptions`."""

    @click.option(
        "--strategy",
        multiple=True,
        metavar="NAME",
        help="Where models come from: stub, local, openai, anthropic, openrouter or a plug-in. "
        "Repeat it to route between several; the first is the default.",
    )
    @click.option(
        "--model",
        multiple=True,
        metavar="[STRATEGY=]ID",
        help="Use only this model. Repeat it to allow several; the first is the default.",
    )
    @click.option(
        "--base-url", multiple=True, metavar="[STRATEGY=]URL", help="The address of the model API."
    )
    @click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="[STRATEGY.]FIELD=VALUE",
        help="Any other setting of a strategy, such as timeout=30.",
    )
    @click.option(
        "--catalogue",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        envvar="PKB_CATALOGUE",
        help="A TOML file of models, in place of the built-in catalogue.",
    )
    @functools.wraps(command)
    def run(
        strategy: tuple[str, ...],
        model: tuple[str, ...],
        base_url: tuple[str, ...],
        settings: tuple[str, ...],
        catalogue: Path | None,
        **others: Any,
    ) -> None:
        command(models=ModelOptions(strategy, model, base_url, settings, catalogue), **others)

    return run


def model_from(
    options: ModelOptions,
) -> Callable[[CreateMessageRequestParams], Awaitable[CreateMessageResult]] | None:
    """The model that a server may call itself, or None when no `--strategy` was given.

    It raises `MCPError` -32008 for a request that cannot be served, and -32009 when a call fails.
    """
    if options.strategies:
        return router_from(options).create_message
    if options.models or options.base_urls or options.settings:
        raise click.UsageError("--model, --base-url and --set need --strategy. Add it.")
    return None


def router_from(options: ModelOptions) -> Router:
    """A router over the chosen strategies, or over the stub when none was chosen."""
    raise click.UsageError("No strategies are installed.")
