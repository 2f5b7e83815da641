"""`nox -s record`: write the traces and the lab output that the site shows."""

import click

from grader.course import ROOT, shown
from grader.labs.catalogue import find, labs
from grader.labs.recording import record
from grader.site import contents


@click.command()
@click.argument("names", nargs=-1)
def command(names: tuple[str, ...]) -> None:
    """Record every lab, or those in NAMES: lesson numbers, or cases of the trace lab."""
    if not names:
        contents.update(ROOT)
    for lab in [find(name) for name in names or labs()]:
        for path, text in record(lab).items():
            same = path.exists() and path.read_bytes() == text.encode()
            if not same:
                path.write_bytes(text.encode())
            click.echo(f"{'unchanged' if same else 'wrote':<9} {shown(path)}")
