"""`pkb serve`: the server, over stdio or HTTP."""

from __future__ import annotations

import gc
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import click
from click.core import ParameterSource

from pkb.commands.model_options import ModelOptions, model_from, model_options
from pkb.commands.paths import UserPath
from pkb.telemetry.exporters import exporting
from pkb.telemetry.logs import capture_logging
from pkb.web.addresses import is_loopback, is_secure

if TYPE_CHECKING:  # `pkb --help` imports this module, and must not wait for the SDK.
    from mcp.server.mcpserver import MCPServer

    from pkb.notes.vault import Vault


def secure_url(ctx: click.Context, option: click.Parameter, url: str | None) -> str | None:
    if url is not None and not is_secure(url):
        raise click.BadParameter("It must begin with https://, or tokens would travel in the open.")
    return url


def origin(ctx: click.Context, option: click.Parameter, url: str | None) -> str | None:
    """The address as a browser or a client would spell it."""
    if url is None:
        return None
    parts = urlsplit(secure_url(ctx, option, url) or "")
    if parts.path.rstrip("/") not in ("", "/mcp") or parts.query or parts.username:
        raise click.BadParameter("Give pkb a host of its own, such as https://notes.example.com.")
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(usual_port)}"


@click.command()
@click.option(
    "--vault",
    required=True,
    type=UserPath(exists=True, file_okay=False),
    help="The folder of Markdown notes.",
)
@click.option("--read-only", is_flag=True, help="Leave out the tools that change notes.")
@click.option(
    "--http",
    "port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help="Serve Streamable HTTP at /mcp, with OAuth, instead of stdio. 0 picks a free port.",
)
@click.option(
    "--issuer",
    metavar="URL",
    callback=secure_url,
    help="Trust this authorization server. Without it, pkb asks you itself, in your browser.",
)
@click.option("--no-auth", is_flag=True, help="Ask for no token. Loopback only, and no export.")
@click.option(
    "--public-url",
    metavar="URL",
    callback=origin,
    help="The address of the TLS proxy in front of pkb. Needs --issuer.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="Listen here instead of on loopback. Needs --public-url.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 64),
    default=1,
    metavar="N",
    help="Serve HTTP from this many processes.",
)
@model_options
def command(
    vault: Path, read_only: bool, port: int | None, models: ModelOptions, **http: Any
) -> None:
    """Serve a folder of notes, over stdio or HTTP.

    With --strategy, pkb calls a model itself for clients that cannot sample. Without it, no note
    goes anywhere but to the client.
    """
    check_http_options(port, http)
    capture_logging()
    # Importing the SDK makes many objects and no garbage, so looking for some only costs time.
    gc.disable()
    if port is not None:
        from pkb.web.run import serve_http

        model_from(models)  # Report a mistake here, once, and not from every worker.
        notes = partial(open_notes, vault, read_only, models)
        serve_http(notes, vault=vault, read_only=read_only, port=port, **http)
        return
    server, _ = open_notes(vault, read_only, models)
    with exporting():
        gc.freeze()
        gc.enable()
        server.run()


def check_http_options(port: int | None, http: dict[str, Any]) -> None:
    """Refuse every combination that would put notes on a network without a proper sign-in."""
    source = click.get_current_context().get_parameter_source
    given = [name for name in http if source(name) is not ParameterSource.DEFAULT]
    if given and port is None:
        raise click.UsageError(f"--{given[0].replace('_', '-')} is for HTTP. Add --http PORT.")
    exposed = http["public_url"] or not is_loopback(http["host"])
    if http["no_auth"] and http["issuer"]:
        raise click.UsageError("--no-auth and --issuer contradict each other. Drop one.")
    if http["no_auth"] and exposed:
        raise click.UsageError("--no-auth works on loopback only. Use --issuer URL instead.")
    if exposed and not http["issuer"]:
        raise click.UsageError("pkb's own sign-in works on loopback only. Add --issuer URL.")
    if exposed and not http["public_url"]:
        raise click.UsageError("Beyond loopback, pkb needs a TLS proxy. Name it in --public-url.")


def open_notes(
    folder: Path, read_only: bool, models: ModelOptions, **options: Any
) -> tuple[MCPServer, Vault]:
    from pkb.notes.vault import Vault
    from pkb.server import build
    from pkb.telemetry.calls import observe
    from pkb.telemetry.instruments import counted

    vault, model = Vault(folder), model_from(models)
    model = counted(model) if model else None
    server = build(vault, read_only=read_only, model=model, log_level=None, **options)
    observe(server)
    return server, vault
