"""Every tool of pkb, over stdio and HTTP, on a small and a large folder of generated notes."""

import statistics
import tempfile
from collections import defaultdict
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import click
import httpx2
from mcp import Client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CreateMessageResult, TextContent
from rich.console import Console
from rich.table import Table

from tests.benchmarks.bench_notes import BODY, PKB, generate, timed, workload
from tests.pkb.web.serving import serving


def calls(note, query, new):
    """One call of each tool, in an order in which each succeeds."""
    resource = {"uri": "note:///a", "content": BODY, "mime_type": "text/markdown", "name": "a"}
    return {
        "search_notes": {"query": query},
        "list_notes": {},
        "list_tags": {},
        "read_note": {"note_id": note},
        "note_links": {"note_id": note},
        "move_note": {"note_id": note, "to": f"{new} moved"},
        "undo": {},
        "write_note": {"title": new, "body": BODY},
        "append_note": {"note_id": new, "text": "The last line."},
        "edit_note": {"note_id": new, "find": "last line", "replace": "end"},
        "set_properties": {"note_id": new, "properties": {"tags": ["benchmark"]}},
        "summarize": {"note_id": new},
        "summarize_all": {"tag": "benchmark"},
        "summarize_and_save": {"note_id": new, "title": f"{new} in short"},
        "compose_resource_brief": resource,
        "delete_note": {"note_id": new},
        "export_notes": {"folder": "area 1"},
    }


async def instant_model(context, params):
    return CreateMessageResult(role="assistant", content=TextContent(text="Short."), model="none")


@asynccontextmanager
async def over_stdio(folder):
    with (folder / "stderr.log").open("w", encoding="utf-8") as log:
        transport = stdio_client(PKB.start(folder / "vault", folder / "home"), errlog=log)
        async with Client(transport, sampling_callback=instant_model) as client:
            yield client


@asynccontextmanager
async def over_http(folder):
    with serving(folder) as pkb:
        headers = {"Authorization": f"Bearer {pkb.token()}"}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=600) as http,
            Client(
                streamable_http_client(pkb.url, http_client=http), sampling_callback=instant_model
            ) as client,
        ):
            yield client


async def measure(connect, folder, rounds):
    times = defaultdict(list)
    async with connect(folder) as client:
        offered = {tool.name for tool in (await client.list_tools()).tools}
        await timed(client, ("list_tags", {}))  # Waits for the index.
        notes_and_queries = zip(*workload(folder / "vault", rounds), strict=True)
        for number, (note, query) in enumerate(notes_and_queries):
            arguments = calls(note, query, f"{connect.__name__} {number}")
            for tool in sorted(offered, key=list(arguments).index):
                times[tool].append(await timed(client, (tool, arguments[tool])))
    return {tool: f"{statistics.median(each):,.1f}" for tool, each in times.items()}


@click.command(help=__doc__)
@click.argument("sizes", type=click.IntRange(20), nargs=-1)
@click.option("--rounds", default=20, show_default=True, help="Calls of each tool.")
def main(sizes, rounds):
    columns = {}
    for size in sizes or (100, 20_000):
        with tempfile.TemporaryDirectory() as scratch:
            generate(Path(scratch, "vault"), size)
            for name, connect in (("stdio", over_stdio), ("HTTP", over_http)):
                columns[f"{name}, {size:,}"] = anyio.run(measure, connect, Path(scratch), rounds)
    table = Table("Median (ms)", *columns)
    for tool in calls("", "", ""):
        table.add_row(tool, *(column.get(tool, "") for column in columns.values()))
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
