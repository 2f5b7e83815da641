"""The floor for bench_load.py: `read_note` on the SDK alone, with no checks, auth or telemetry."""

import hashlib
import sys
from dataclasses import dataclass
from pathlib import Path

import uvicorn
from mcp.server.mcpserver import MCPServer

mcp = MCPServer("bare", log_level="ERROR")


@dataclass
class Text:
    id: str
    version: str
    text: str


@mcp.tool()
def read_note(note_id: str) -> Text:
    data = Path(sys.argv[1], f"{note_id}.md").read_bytes()
    return Text(note_id, hashlib.sha256(data).hexdigest()[:12], data.decode())


if __name__ == "__main__":
    app = mcp.streamable_http_app()
    uvicorn.run(app, port=int(sys.argv[2]), log_level="error", access_log=False)
