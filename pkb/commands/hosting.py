"""Put the host together from a command's options, and run it."""

import functools
from collections.abc import Awaitable, Callable
from pathlib import Path

import anyio
import click
from mcp.client import Transport

from pkb.commands.host_options import HostOptions
from pkb.commands.model_options import router_from
from pkb.host.budget import Budget
from pkb.host.connection import Connection
from pkb.host.errors import explain
from pkb.host.process import child_process
from pkb.host.remote import Remote
from pkb.host.sampling import Sampler
from pkb.host.sequence import diagram
from pkb.host.terminal import Terminal, plain
from pkb.host.wire import HANDSHAKE, STATELESS, Frame, in_memory, recorded

ERAS = {"handshake": HANDSHAKE, "stateless": STATELESS}

Work = Callable[[Connection, Remote | None], Awaitable[None]]


def run_host(options: HostOptions, work: Work) -> None:
    """Connect, do the `work`, and turn any failure into a message and exit status 1."""
    terminal = Terminal()
    terminal.take_over_logging()
    budget = Budget(options.max_calls, options.max_tokens)
    router = router_from(options.models)
    sampler = Sampler(router, terminal, budget, pre_approved=options.yes, explain=options.explain)
    era = ERAS.get(options.era or "", options.era)
    frames: list[Frame] = []

    async def connect_and_work() -> None:
        transport, remote = _way_to_server(options, terminal)

        def on_record() -> Transport:
            return recorded(transport(), frames) if options.show_sequence else transport()

        async with Connection(on_record, terminal, sampler, era) as connection:
            await work(connection, remote)

    try:
        anyio.run(connect_and_work)
    except BrokenPipeError:
        raise  # Our output went to something like `head`. Click ends quietly.
    except Exception as error:
        raise click.ClickException(plain(explain(error))) from None
    finally:
        if frames:
            terminal.show("\n" + diagram(frames))


def _way_to_server(
    options: HostOptions, terminal: Terminal
) -> tuple[Callable[[], Transport], Remote | None]:
    if options.vault:
        return functools.partial(_own_server, options.vault), None
    if options.url:
        remote = Remote(options.url, options.token_env, interactive=terminal.interactive)
        return remote.transport, remote
    return functools.partial(child_process, options.server or "", options.env, terminal), None


def _own_server(folder: Path) -> Transport:
    """In this process, which saves starting Python and importing the SDK a second time."""
    from pkb.notes.vault import Vault
    from pkb.server import build

    return in_memory(build(Vault(folder)))
