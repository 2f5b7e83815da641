"""The twin of typescript_client.mjs, for an environment with mcp 1.30."""

import asyncio
import json
import os
import sys

import httpx
from mcp import ClientSession, McpError, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client


async def main(job):
    asked = []

    async def sample(context, params):
        asked.append("sample")
        text = types.TextContent(type="text", text=job["summary"])
        return types.CreateMessageResult(role="assistant", model="scripted", content=text)

    async def elicit(context, params):
        asked.append("form")
        return types.ElicitResult(action="accept", content={"title": job["title"]})

    async def call(session, name, arguments):
        asked.clear()
        try:
            result = await session.call_tool(name, arguments)
        except McpError as error:
            return {"asked": [*asked], "code": error.error.code}
        return {"asked": [*asked], "failed": result.isError, "text": result.content[0].text}

    if "url" in job:
        http = httpx.AsyncClient(headers={"Authorization": f"Bearer {job['token']}"}, timeout=90)
        transport = streamable_http_client(job["url"], http_client=http)
    else:
        command, *args = job["command"]
        transport = stdio_client(StdioServerParameters(command=command, args=args, env=os.environ))
    async with (
        transport as (read, write, *_),
        ClientSession(
            read, write, sampling_callback=sample, elicitation_callback=elicit
        ) as session,
    ):
        era = (await session.initialize()).protocolVersion
        results = [await call(session, *each) for each in job["calls"]]
        resource = (await session.read_resource(job["uri"])).contents[0].text
    print(json.dumps({"era": era, "results": results, "resource": resource}))


if __name__ == "__main__":
    asyncio.run(main(json.loads(sys.argv[1])))
