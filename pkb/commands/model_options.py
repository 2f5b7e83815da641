"""The options that choose a model, shared by `pkb serve`, `pkb call` and `pkb chat`."""

from __future__ import annotations

import functools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pkb.commands.paths import UserPath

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
        type=UserPath(exists=True, dir_okay=False),
        envvar="PKB_CATALOGUE",
        help="A TOML file of your own models, scores and quirks.",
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
    return router_from(options).create_message if _strategy_names(options) else None


def router_from(options: ModelOptions) -> Router:
    """A router over the chosen strategies, or over the stub when none was chosen."""
    from pkb.models.catalogue import load_catalogue, models_for
    from pkb.models.errors import ConfigurationError
    from pkb.models.registry import Registry
    from pkb.models.router import Router

    names = _strategy_names(options) or ["stub"]
    ids = _by_strategy("--model", options.models, names, "=")
    configs = _configs(options, names)
    try:
        registry, catalogue = Registry(), load_catalogue(options.catalogue)
        strategies = [registry.create(name, configs[name]) for name in names]
    except ConfigurationError as error:
        raise click.UsageError(str(error)) from None
    models = [model for name in names for model in models_for(catalogue, name, ids[name])]
    return Router(strategies, models)


def _strategy_names(options: ModelOptions) -> list[str]:
    if not options.strategies and (options.models or options.base_urls or options.settings):
        raise click.UsageError("--model, --base-url and --set need --strategy NAME. Add it.")
    return list(dict.fromkeys(options.strategies))


def _configs(options: ModelOptions, names: list[str]) -> dict[str, dict[str, str]]:
    urls = _by_strategy("--base-url", options.base_urls, names, "=")
    configs = {name: {"base_url": urls[name][-1]} if urls[name] else {} for name in names}
    for name, settings in _by_strategy("--set", options.settings, names, ".").items():
        for setting in settings:
            field, equals, value = setting.partition("=")
            if not equals:
                raise click.UsageError("--set takes FIELD=VALUE, such as timeout=30.")
            configs[name][field] = value
    return configs


def _by_strategy(
    option: str, values: tuple[str, ...], names: list[str], separator: str
) -> dict[str, list[str]]:
    """Sort an option's values by the strategy that each begins with. A lone one needs no naming."""
    groups: dict[str, list[str]] = {name: [] for name in names}
    for value in values:
        name, found, rest = value.partition(separator)
        if found and name in groups:
            groups[name].append(rest)
        elif len(names) == 1:
            groups[names[0]].append(value)
        else:  # A guess could send one provider's key to another's address.
            raise click.UsageError(
                f"With several strategies, say which one {option} is for, as in "
                f"{option} {names[0]}{separator}..."
            )
    return groups
