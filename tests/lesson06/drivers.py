"""What lesson 06's checks run in the student's process."""

from types import SimpleNamespace

import anyio.lowlevel
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from grader.student import bridge
from pkb.host.wire import in_memory


async def serve(homework, line, notes, service=None):
    """Serve the homework with an index and an inbox that pass each call on to `service`.

    `service(name, *arguments)` answers {"value": ...} or {"error": ...}. It also hears "ended"
    when a tool call is over, which for a cancelled call the wire never tells.
    """

    def remote(name):
        async def call(*arguments):
            # Like real I/O, it does not even begin in a task that has been cancelled.
            await anyio.lowlevel.checkpoint_if_cancelled()
            answer = await service(name, *arguments) if service else {}
            if "error" in answer:
                raise ToolError(answer["error"])
            return answer.get("value")

        return call

    inbox = SimpleNamespace(lock=remote("lock"), fetch=remote("fetch"), unlock=remote("unlock"))
    server = homework.build(notes, index=remote("index"), inbox=inbox)
    if not isinstance(server, MCPServer):
        raise TypeError(f"build() must end with `return mcp`; it returned {server!r}.")
    call_tool = server.call_tool

    async def call_tool_and_tell(*args, **kwargs):
        try:
            return await call_tool(*args, **kwargs)
        finally:
            if service:
                service("ended")

    server.call_tool = call_tool_and_tell
    await bridge.carry(line, in_memory(server))
