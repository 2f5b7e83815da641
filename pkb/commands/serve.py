"""`pkb serve`: the server, over stdio."""

import gc
from pathlib import Path

import click


@click.command()
@click.option(
    "--vault",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of Markdown notes.",
)
@click.option("--read-only", is_flag=True, help="Leave out the tools that change notes.")
def command(vault: Path, read_only: bool) -> None:
    """Serve a folder of notes."""
    # Importing the SDK makes many objects and no garbage, so looking for some only costs time.
    gc.disable()
    from pkb.notes.vault import Vault
    from pkb.server import build

    server = build(Vault(vault), read_only=read_only)
    gc.freeze()
    gc.enable()
    server.run()
