"""Pass one tool's result to another, which asks the client's model."""

from mcp import Client

from grader.labs.samples import sample_server
from grader.labs.scripted import model, say, text_in

SUMMARY = "Sow in March, plant out after the frost, water deeply and pinch out the side shoots."


async def main(mode: str) -> None:
    with sample_server() as (server, _):
        async with Client(
            server, mode=mode, sampling_callback=model(SUMMARY), validate_tool_results=False
        ) as client:
            found = await client.call_tool("search_notes", {"query": "frost"})
            note_id = found.structured_content["hits"][0]["id"]
            say("client", f"searches for 'frost', finds {note_id}, and calls summarize on it")
            say("result", text_in(await client.call_tool("summarize", {"note_id": note_id})))
