"""Get a prompt, and pass what it holds to a tool that asks the client's model."""

from mcp import Client
from mcp.types import TextContent

from grader.labs.samples import sample_server
from grader.labs.scripted import model, say

NOTE = "office/Escaping"
BRIEF = (
    "A comment holding a <script> tag ran in browsers, so templates now escape on output. The "
    "search page and a test are still to do."
)


async def main(mode: str) -> None:
    with sample_server() as (server, _):
        async with Client(
            server, mode=mode, sampling_callback=model(BRIEF), validate_tool_results=False
        ) as client:
            prompts = (await client.list_prompts()).prompts
            say("client", f"is offered the prompts {', '.join(each.name for each in prompts)}")
            prompt = await client.get_prompt("review_note", {"note_id": NOTE})
            say("client", f"gets review_note for {NOTE}; no model has run yet")
            texts = [m.content.text for m in prompt.messages if isinstance(m.content, TextContent)]

            say("client", "passes the prompt's text to compose_resource_brief")
            arguments = {
                "uri": f"note:///{NOTE}",
                "content": "\n\n".join(texts),
                "mime_type": "text/markdown",
                "name": "review_note",
            }
            result = await client.call_tool("compose_resource_brief", arguments)
            say("result", result.structured_content["sampling"]["text"])
