"""Open the port, prepare what the workers share, and run them until told to stop."""

import shutil
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click

from pkb.notes.home import cache_folder
from pkb.telemetry.logs import log_event
from pkb.web.app import OpenNotes
from pkb.web.consent import show_passcode
from pkb.web.embedded import grants_file
from pkb.web.outside import DiscoveryError, discover
from pkb.web.settings import Settings
from pkb.web.workers import supervise, work


def serve_http(
    open_notes: OpenNotes,
    *,
    vault: Path,
    host: str,
    port: int,
    public_url: str | None,
    issuer: str | None,
    no_auth: bool,
    read_only: bool,
    workers: int,
) -> None:
    try:
        outside = discover(issuer) if issuer else None
    except DiscoveryError as error:
        raise click.BadParameter(str(error), param_hint="--issuer") from None
    with ExitStack() as stack:
        shared = stack.enter_context(listen(host, port))
        own = [stack.enter_context(listen("127.0.0.1", 0)) for _ in range(workers) if workers > 1]
        settings = Settings(
            urls=(public_url,) if public_url else urls_of(shared),
            folder=stack.enter_context(run_folder(shared)),
            auth=not no_auth,
            issuer=outside,
            read_only=read_only,
            worker_urls=tuple(urls_of(each)[0] for each in own),
        )
        # By default this signal ends a process on the spot, and the folder would stay.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        announce(settings, vault, shared)
        try:
            if own:
                supervise(open_notes, settings, shared, own)
            else:
                work(open_notes, settings, [shared])
        except KeyboardInterrupt:
            pass


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]  # The rest repeats the address.
        advice = "Choose another with --http or --host."
        raise click.ClickException(f"Cannot listen on {host}:{port}: {cause}. {advice}") from None
    # Without this, the body of each reply waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def urls_of(listener: socket.socket) -> tuple[str, ...]:
    host, port = listener.getsockname()[:2]
    names = (f"[{host}]" if ":" in host else host, "localhost")
    return tuple(f"http://{name}:{port}".removesuffix(":80") for name in names)


@contextmanager
def run_folder(listener: socket.socket) -> Iterator[Path]:
    """Named for the address that we hold, so whatever is there was left by a run that crashed."""
    host, port = listener.getsockname()[:2]
    folder = cache_folder() / "http" / f"{host.replace(':', '_')}-{port}"
    shutil.rmtree(folder, ignore_errors=True)
    try:
        folder.mkdir(mode=0o700, parents=True)
    except OSError as error:
        advice = "Set PKB_HOME to a folder that pkb may write to."
        raise click.ClickException(f"Cannot make {folder}: {error.strerror}. {advice}") from None
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def announce(settings: Settings, vault: Path, listener: socket.socket) -> None:
    facts = {
        "url": settings.resources[0],
        "address": urls_of(listener)[0].removeprefix("http://"),
        "issuer": settings.issuer_url if settings.auth else None,
    }
    embedded = settings.auth and not settings.issuer
    if embedded:
        passcode_file = settings.folder / "passcode"
        passcode_file.touch(mode=0o600)
        passcode_file.write_text(settings.passcode + "\n", encoding="utf-8")
        facts |= {"passcode_file": str(passcode_file), "grants_file": str(grants_file(vault))}
    log_event("listening", **facts)
    if sys.stderr.isatty():
        url = click.style(settings.resources[0], bold=True)
        click.echo(f"pkb is at {url}. Ctrl+C stops it.", err=True)
        if embedded:
            show_passcode(settings.passcode)
        elif not settings.auth:
            click.echo(
                "With --no-auth, every program on this machine can use your notes.", err=True
            )
