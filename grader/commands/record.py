"""`nox -s record`: write the traces and the lab output that the site shows."""

import asyncio

import click

from grader.labs.catalogue import ROOT, find, labs
from grader.labs.recording import record


@click.command()
@click.argument("names", nargs=-1)
def command(names: tuple[str, ...]) -> None:
    """Record every lab, or those in NAMES: lesson numbers, or cases of the trace lab."""
    try:
        chosen = [find(name) for name in names or labs()]
    except LookupError as error:
        raise click.UsageError(str(error)) from None
    for lab in chosen:
        for path, text in asyncio.run(record(lab)).items():
            same = path.exists() and path.read_bytes() == text.encode()
            if not same:
                path.write_bytes(text.encode())
            click.echo(f"{'unchanged' if same else 'wrote':<9} {path.relative_to(ROOT).as_posix()}")
