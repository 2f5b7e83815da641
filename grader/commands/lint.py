"""`nox -s lint`"""

import subprocess
import sys
from pathlib import Path

import click

TOOLS = ["ruff check", "ruff format --check", "mypy", "lint-imports"]


@click.command()
def command() -> None:
    """Check style, types, and that imports point one way."""
    scripts = Path(sys.executable).parent
    tools = map(str.split, TOOLS)
    codes = [subprocess.call([scripts / name, *options]) for name, *options in tools]
    sys.exit(any(codes))
