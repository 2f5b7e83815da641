"""Reach the student's app over real HTTP, wherever its process runs."""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import anyio
import httpx2
from anyio.abc import SocketAttribute, SocketStream

from grader.checking.check import expect
from grader.checking.homework import Driver, Homework
from grader.student.http import LOOPBACK, relay, splice
from grader.student.link import Line

# No check uses TLS, and the default context is slow to load its certificates.
_TRUSTS_NOBODY = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@asynccontextmanager
async def serve(
    homework: Homework, driver: Driver, /, *args: Any, **kwargs: Any
) -> AsyncIterator[httpx2.AsyncClient]:
    """An HTTP client whose `base_url` leads to the student's app, and which goes nowhere else.

    `driver(homework_module, origin, ...)` builds the app, and returns what
    `grader.student.http.start(app)` does.
    """

    async def carry(socket: SocketStream) -> None:
        line = Line()
        homework.run(relay, line, port)
        await splice(socket, line)

    async def stay_here(request: httpx2.Request) -> None:
        # A check may follow a link that the student's code made, and it runs outside the sandbox.
        here = str(request.url).startswith(f"{origin}/")
        expect(here, f"The address {request.url} is not on your server, which is at {origin}.")

    listener = await anyio.create_tcp_listener(local_host=LOOPBACK)
    async with listener, anyio.create_task_group() as connections:
        origin = f"http://{LOOPBACK}:{listener.extra(SocketAttribute.local_port)}"
        port = await homework.run(driver, origin, *args, **kwargs)
        connections.start_soon(listener.serve, carry)
        async with httpx2.AsyncClient(
            base_url=origin,
            event_hooks={"request": [stay_here]},
            timeout=None,  # The check has a limit of its own, which a breakpoint lifts.
            trust_env=False,
            verify=_TRUSTS_NOBODY,
        ) as client:
            yield client
        connections.cancel_scope.cancel()
