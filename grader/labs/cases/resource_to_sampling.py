"""Read a resource, pass it to a tool, and let the tool ask the client's model about it."""

from mcp import Client
from mcp.types import TextResourceContents

from grader.labs.samples import sample_server
from grader.labs.scripted import model, say

BRIEF = (
    "The database is copied nightly at 02:00 and copies are kept for 30 days. To restore, stop "
    "the app, load the newest copy, check the row counts and restart."
)


async def main(mode: str) -> None:
    with sample_server() as (server, _):
        async with Client(
            server, mode=mode, sampling_callback=model(BRIEF), validate_tool_results=False
        ) as client:
            resources = (await client.list_resources()).resources
            chosen = next(each for each in resources if each.uri.endswith("Backups"))
            say("client", f"lists {len(resources)} resources, and reads {chosen.uri}")
            [contents] = (await client.read_resource(chosen.uri)).contents
            assert isinstance(contents, TextResourceContents)

            say("client", "passes its text to compose_resource_brief")
            arguments = {
                "uri": chosen.uri,
                "content": contents.text,
                "mime_type": contents.mime_type,
                "name": chosen.name,
            }
            result = await client.call_tool("compose_resource_brief", arguments)
            brief = result.structured_content
            say("result", f"a brief of {brief['resourceUri']}: {brief['sampling']['text']}")
