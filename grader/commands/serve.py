"""`nox -s serve`: read the site in your browser."""

import os
import socket
import subprocess
import sys
from contextlib import suppress

import click

from grader.course import ROOT
from grader.site import contents

USUAL_PORT = 8000


def free_port(wanted: int) -> int:
    with socket.create_server(("127.0.0.1", wanted)) as probe:
        return int(probe.getsockname()[1])


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="Default: 8000, or any that is free.")
@click.option("--no-open", is_flag=True, help="Print the address, and open no browser.")
def command(port: int | None, no_open: bool) -> None:
    """Serve the site on this machine until Ctrl+C. A page reloads when you edit it."""
    try:
        port = free_port(port or USUAL_PORT)
    except OSError as error:
        if port:
            message = f"Cannot use port {port}: {error.strerror}. Leave out --port for a free one."
            raise click.ClickException(message) from None
        port = free_port(0)
    contents.update(ROOT)
    serve = [sys.executable, "-m", "mkdocs", "serve", "--livereload"]
    serve += [f"--dev-addr=127.0.0.1:{port}", *([] if no_open else ["--open"])]
    with suppress(KeyboardInterrupt):
        sys.exit(subprocess.call(serve, cwd=ROOT, env=os.environ | {"NO_MKDOCS_2_WARNING": "1"}))
