"""The user refuses a sampling request. Only in the handshake era does the server hear of it."""

from mcp import Client, MCPError

from grader.labs.samples import sample_server
from grader.labs.scripted import refusal, say, text_in


async def main(mode: str) -> None:
    with sample_server() as (server, _):
        async with Client(
            server, mode=mode, sampling_callback=refusal, validate_tool_results=False
        ) as client:
            say("client", "calls summarize on office/Backups")
            try:
                result = await client.call_tool("summarize", {"note_id": "office/Backups"})
            except MCPError as error:
                say("client", f"gives up, without telling the server: {error.message}")
            else:
                say("result", f"the server reports: {text_in(result)}")
