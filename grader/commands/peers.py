"""`nox -s peers`: pkb against other people's clients and servers, and a real browser."""

import subprocess
import sys

import click


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("pytest_arguments", nargs=-1)
def command(pytest_arguments: tuple[str, ...]) -> None:
    """Run tests/peers, passing any arguments to pytest (try -k inspector).

    Node.js 22, Chromium and llama.cpp must be on PATH. A test that lacks its program fails and says
    how to get it. The first run installs packages, so it needs the network.
    """
    pytest = [sys.executable, "-m", "pytest", "-q", "-o", "testpaths=tests/peers"]
    sys.exit(subprocess.call([*pytest, *pytest_arguments]))
