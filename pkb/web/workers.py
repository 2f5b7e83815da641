"""A worker is one uvicorn server in one process. With several, a parent keeps them running."""

import gc
import logging
import multiprocessing
import signal
import socket
import sys
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

import anyio
import click
import uvicorn
from sse_starlette.sse import AppStatus

from pkb.telemetry.exporters import exporting
from pkb.telemetry.instruments import start_at_zero
from pkb.telemetry.logs import capture_logging, log_event
from pkb.web.app import OpenNotes, make_app
from pkb.web.settings import Settings

GRACE_SECONDS = 20
COULD_NOT_START = 3  # uvicorn's exit code for that.


class Worker(uvicorn.Server):
    """Tells the application when a shutdown begins, and begins one if the parent hangs up."""

    def __init__(self, config: uvicorn.Config, stopping: anyio.Event, parent: Connection | None):
        super().__init__(config)
        self.stopping, self.parent = stopping, parent

    async def on_tick(self, counter: int) -> bool:
        orphaned = self.parent is not None and bool(wait([self.parent], timeout=0))
        return await super().on_tick(counter) or orphaned

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.stopping.set()
        await super().shutdown(sockets)


def work(
    open_notes: OpenNotes,
    settings: Settings,
    listeners: list[socket.socket],
    number: int = 0,
    parent: Connection | None = None,
) -> None:
    # Or a signal would cut every event stream, and with it the reply to a write that is under way.
    AppStatus.enable_automatic_graceful_drain = False
    stopping = anyio.Event()
    with exporting(keep_metrics=True) as totals:
        config = uvicorn.Config(
            make_app(open_notes, settings, stopping=stopping, totals=totals, worker=number),
            workers=len(settings.worker_urls) or 1,  # On Windows it must know a socket is shared.
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,  # It would print query strings, and with them OAuth's secrets.
            proxy_headers=False,  # Our address comes from --public-url, never from a request.
            server_header=False,
            timeout_keep_alive=130,  # Longer than a proxy's, or we could close as it sends.
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        start_at_zero()
        gc.freeze()
        gc.enable()
        Worker(config, stopping, parent).run(listeners)


def supervise(
    open_notes: OpenNotes, settings: Settings, shared: socket.socket, own: list[socket.socket]
) -> None:
    """Run a worker for each socket of `own`, and replace any that dies.

    uvicorn's supervisor gives all workers the same sockets, and `sessions.py` needs one for each.
    """
    spawn = multiprocessing.get_context("spawn")  # Forking is unsafe with threads, and Unix only.
    # A closed pipe is a stop signal that works on every system, and is sent even if we are killed.
    lifeline, our_end = spawn.Pipe(duplex=False)

    def start(number: int) -> BaseProcess:
        arguments = (open_notes, settings, [shared, own[number]], number, lifeline)
        process = spawn.Process(target=work_for_parent, args=arguments)
        process.start()
        return process

    workers = [start(number) for number in range(len(own))]
    try:
        while True:
            wait([worker.sentinel for worker in workers], timeout=1)  # Windows: let Ctrl+C in.
            for number, worker in enumerate(workers):
                if worker.exitcode == COULD_NOT_START:
                    raise click.ClickException("A worker could not start. The reason is above.")
                if worker.exitcode is not None:
                    log_event("worker_died", "error", worker=number, code=worker.exitcode)
                    workers[number] = start(number)
    finally:
        our_end.close()
        for listener in (shared, *own):
            listener.close()
        for worker in workers:
            worker.join()


def work_for_parent(
    open_notes: OpenNotes,
    settings: Settings,
    listeners: list[socket.socket],
    number: int,
    parent: Connection,
) -> None:
    # Ctrl+C and service managers signal the whole group. uvicorn handles that, and then raises the
    # signal again, which must not end us before the last traces are sent.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    capture_logging()
    try:
        work(open_notes, settings, listeners, number, parent)
    except Exception:
        logging.getLogger(__name__).exception("The worker failed.")
        sys.exit(COULD_NOT_START)
