"""One tool call that asks the client's model for a summary, and then its user for a title."""

from mcp import Client

from grader.labs.samples import sample_server
from grader.labs.scripted import model, person, say, text_in

SUMMARY = "Mix, fold for two hours, chill overnight, and bake for 45 minutes at 240 °C."


async def main(mode: str) -> None:
    with sample_server() as (server, folder):
        async with Client(
            server,
            mode=mode,
            sampling_callback=model(SUMMARY),
            elicitation_callback=person({"title": "Bread in brief"}),
            validate_tool_results=False,
        ) as client:
            say("client", "calls summarize_and_save on kitchen/Sourdough")
            result = await client.call_tool("summarize_and_save", {"note_id": "kitchen/Sourdough"})
            say("result", text_in(result))
        say("file", (folder / "Bread in brief.md").read_text(encoding="utf-8"))
