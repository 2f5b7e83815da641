"""Real HTTP for the student's app: uvicorn on this process's loopback, and a relay to reach it.

The sandbox has a loopback of its own, so the checks cannot connect to it. The bytes of each
connection travel over a `Line` instead.
"""

import asyncio
import logging
from contextlib import suppress
from types import ModuleType

import anyio
from anyio.abc import ByteStream
from starlette.types import ASGIApp, Receive, Scope, Send

from grader.student.link import Line

LOOPBACK = "127.0.0.1"

_running: set[asyncio.Task[None]] = set()


async def start(app: ASGIApp) -> int:
    """Serve `app` until the check ends, and return its port."""
    import uvicorn  # The checks' process uses `splice` alone.

    async def watched(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await app(scope, receive, send)
        except Exception:
            logging.getLogger("mcp").exception("A route crashed")  # The runner listens there.

    async def close_at_the_end() -> None:
        try:
            await anyio.sleep_forever()
        finally:
            server.servers[0].close()

    logging.getLogger("uvicorn").setLevel(logging.CRITICAL)
    config = uvicorn.Config(
        watched, LOOPBACK, 0, http="h11", ws="none", lifespan="on", log_config=None
    )
    config.load()
    # `Server.serve` would also take over the signals, and poll and sleep its way to a stop.
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    await server.startup()
    _running.add(task := asyncio.create_task(close_at_the_end()))
    task.add_done_callback(_running.discard)
    return int(server.servers[0].sockets[0].getsockname()[1])


async def relay(homework: ModuleType, line: Line, port: int) -> None:
    """A driver: carry one connection to the app that `start` put on `port`."""
    await splice(await anyio.connect_tcp(LOOPBACK, port), line)


async def splice(socket: ByteStream, line: Line) -> None:
    """Pass bytes both ways until either side hangs up. Latin-1 makes any bytes a JSON string."""

    async def outward() -> None:
        with suppress(anyio.BrokenResourceError):
            async for data in socket:
                await line.send(data.decode("latin-1"))
        pumps.cancel_scope.cancel()

    async def inward() -> None:
        with suppress(anyio.BrokenResourceError):
            async for text in line:
                await socket.send(text.encode("latin-1"))
        pumps.cancel_scope.cancel()

    async with socket, line, anyio.create_task_group() as pumps:
        pumps.start_soon(outward)
        pumps.start_soon(inward)
