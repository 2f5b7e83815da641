"""`nox -s site`: build the site into site/, and fail on any broken link or missing include."""

import os
import subprocess
import sys

import click

from grader.course import ROOT
from grader.site import contents


@click.command()
@click.option("--builder", type=click.Choice(["mkdocs", "zensical"]), default="mkdocs")
def command(builder: str) -> None:
    """Build the site strictly, into site/."""
    contents.update(ROOT)
    options = ["--strict", "--clean"]
    # The theme's notice is about MkDocs 2, which the pins keep out.
    environment = os.environ | {"NO_MKDOCS_2_WARNING": "1"}
    build = [sys.executable, "-m", builder, "build", *options]
    if code := subprocess.call(build, cwd=ROOT, env=environment):
        sys.exit(code)
    click.echo("The site is in site/. To read it: nox -s serve")
