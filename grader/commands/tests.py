"""`nox -s tests`: the project's own tests. They never read a student's homework."""

import subprocess
import sys

import click


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("pytest_arguments", nargs=-1)
def command(pytest_arguments: tuple[str, ...]) -> None:
    """Run the tests on every core, or run pytest with the arguments given."""
    arguments = pytest_arguments or ("-q", "--numprocesses=auto", "--dist=worksteal")
    sys.exit(subprocess.call([sys.executable, "-m", "pytest", *arguments]))
