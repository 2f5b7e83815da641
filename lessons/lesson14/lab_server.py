"""The server of lesson 14's lab. Run as a program, it speaks MCP on stdin and stdout."""

import os
import sys
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import Elicit, MCPServer, Resolve
from mcp.server.request_state import RequestStateSecurity
from pydantic import BaseModel


class NameForm(BaseModel):
    name: str


# --8<-- [start:server]
def build(security: RequestStateSecurity | None = None) -> MCPServer:
    mcp = MCPServer("lab", request_state_security=security, log_level=None)

    @mcp.tool()
    async def surroundings() -> dict[str, object]:
        """Say what this process was started with."""
        return {
            "arguments": sys.argv[1:],
            "PKB_VAULT": os.environ.get("PKB_VAULT"),
            "sees lab_server.py": Path("lab_server.py").exists(),
        }

    async def ask_for_name() -> Elicit[NameForm]:
        return Elicit("Who is there?", NameForm)

    @mcp.tool()
    async def greet(form: Annotated[NameForm, Resolve(ask_for_name)]) -> str:
        """Ask for the user's name, and greet them."""
        return f"Hello, {form.name}."

    return mcp


if __name__ == "__main__":
    build().run()
    # --8<-- [end:server]
