"""pkb against a bare FTS5 server, and against other note servers, over stdio.

Every server works on its own copy of the notes. They take turns call by call, so that a busy
machine slows them alike.
"""

import itertools
import os
import random
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import anyio
import click
import psutil
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from rich.console import Console
from rich.table import Table

# The most that pkb may take, as a multiple of the floor.
TARGETS = {
    "Start to first search, no index (ms)": 3,
    "Start to first search, with an index (ms)": 1.5,
    "Search p50 (ms)": 1.8,
    "Search p95 (ms)": 1.8,
    "Read (ms)": 1.5,
    "Write (ms)": 3,
    "Peak memory (MB)": 1.6,
}
COLD, WARM, P50, P95, READ, WRITE, MEMORY = TARGETS
GROWTH = {COLD: 12, WRITE: 2}  # The most that ten times the notes may cost.
BODY = "A new note about gardens, with a #tag and a [[link]].\n" * 10


@dataclass
class Server:
    """How to start a server on (notes, a folder of its own), and how to word each call."""

    name: str
    start: Callable
    search: Callable
    read: Callable
    write: Callable


def process(*command, **environment):
    program, *arguments = map(str, command)
    environment = {name: str(value) for name, value in environment.items()}
    return StdioServerParameters(command=program, args=arguments, env=environment)


FLOOR = Server(
    "floor",
    lambda notes, home: process(
        sys.executable, Path(__file__).with_name("floor_server.py"), notes, home / "index"
    ),
    lambda query: ("search", {"query": query}),
    lambda note: ("read", {"file": f"{note}.md"}),
    lambda note: ("write", {"file": f"{note}.md", "text": BODY}),
)
PKB = Server(
    "pkb",
    lambda notes, home: process(
        sys.executable, "-m", "pkb", "serve", "--vault", notes, PKB_HOME=home
    ),
    lambda query: ("search_notes", {"query": query}),
    lambda note: ("read_note", {"note_id": note}),
    lambda note: ("write_note", {"title": note, "body": BODY}),
)
PEERS = [
    Server(
        "mcpvault",
        lambda notes, home: process(shutil.which("mcpvault"), notes),
        lambda query: ("search_notes", {"query": query, "limit": 10}),
        lambda note: ("read_note", {"path": f"{note}.md"}),
        lambda note: ("write_note", {"path": f"{note}.md", "content": BODY}),
    ),
    Server(
        "basic-memory",
        # Unless told not to, it sends telemetry, updates itself and downloads a model.
        lambda notes, home: process(
            shutil.which("basic-memory"),
            "mcp",
            HOME=home,
            BASIC_MEMORY_HOME=notes,
            BASIC_MEMORY_CONFIG_DIR=home,
            BASIC_MEMORY_NO_PROMOS=1,
            BASIC_MEMORY_AUTO_UPDATE="false",
            BASIC_MEMORY_LOGFIRE_ENABLED="false",
            BASIC_MEMORY_DEFAULT_SEARCH_TYPE="text",
            HF_HUB_OFFLINE=1,
            FASTMCP_CHECK_FOR_UPDATES="off",
        ),
        lambda query: ("search_notes", {"query": query}),
        lambda note: ("read_content", {"path": f"{note}.md"}),
        lambda note: ("write_note", {"title": note, "content": BODY, "directory": "bench"}),
    ),
]


def generate(folder, count):
    """Notes with front matter, tags, links and some code, and word counts that follow Zipf."""
    chance = random.Random(0)
    syllables = [consonant + vowel for consonant in "bdfgklmnprst" for vowel in "aeiou"]
    words = ["".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(30_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def some(number):
        return " ".join(chance.choices(words, cum_weights=weights, k=number))

    names = [f"{some(2)} {number}" for number in range(count)]
    for number, name in enumerate(names):
        paragraphs = [f"{some(45)} [[{chance.choice(names)}]]." for _ in range(6)]
        code = f"```\n{some(10)}\n```\n" if number % 5 == 0 else ""
        text = f"---\ntags: [{some(1)}]\ncreated: 2026-03-16\n---\n# {name}\n\n"
        path = folder / f"area {number % 20}" / f"{name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n\n".join(paragraphs) + f" #{some(1)}\n\n{code}", encoding="utf-8")


def notes_in(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*.md") if path.is_file())
    return sorted(file for file in files if not any(part[0] == "." for part in file.parts))


def workload(folder, calls):
    """Notes to read, and queries that find them: one or two words of the name, or of the text."""
    chance, ids, queries = random.Random(0), [], []
    for file in chance.choices(notes_in(folder), k=calls):
        text = (folder / file).read_bytes().decode(errors="replace")
        words = sorted(set(re.findall(r"[^\W\d_]{4,}", chance.choice([file.stem, text]))))
        if words and "\ufffd" not in text:
            ids.append(file.as_posix().removesuffix(".md"))
            queries.append(" ".join(chance.choices(words, k=chance.randint(1, 2))))
    return ids, queries


@asynccontextmanager
async def connected(server, place):
    before = set(psutil.Process().children())
    with open(os.devnull, "w", encoding="utf-8") as quiet:
        transport = stdio_client(server.start(place / "notes", place / "home"), errlog=quiet)
        async with Client(transport, mode="legacy") as client:  # The era that they all speak.
            [child] = set(psutil.Process().children()) - before
            yield client, child


async def timed(client, call):
    began = time.perf_counter()
    result = await client.call_tool(*call, read_timeout_seconds=600)
    if result.is_error:
        raise click.ClickException(f"{call} failed: {result.content[0].text}")
    return (time.perf_counter() - began) * 1000


def peak_megabytes(child):
    if sys.platform == "linux":
        status = Path(f"/proc/{child.pid}/status").read_text(encoding="utf-8")
        return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024
    memory = child.memory_info()  # macOS keeps no peak, so there it is the present size.
    return getattr(memory, "peak_wset", memory.rss) / 2**20


async def measure(servers, folder, scratch, starts, calls):
    ids, queries = workload(folder, calls)
    samples = {server.name: defaultdict(list) for server in servers}
    for server, file in itertools.product(servers, notes_in(folder)):
        copy = scratch / server.name / "notes" / file
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder / file, copy)
    for start, _, server in itertools.product([COLD, WARM], range(starts), servers):
        home = scratch / server.name / "home"
        if start == COLD:
            shutil.rmtree(home, ignore_errors=True)
            home.mkdir()
        began = time.perf_counter()
        async with connected(server, scratch / server.name) as (client, child):
            await timed(client, server.search(queries[0]))
            samples[server.name][start].append((time.perf_counter() - began) * 1000)
            samples[server.name][MEMORY].append(peak_megabytes(child))
    async with AsyncExitStack() as stack:
        running = [
            (server, *await stack.enter_async_context(connected(server, scratch / server.name)))
            for server in servers
        ]
        for server, client, _ in running:  # The first search is part of the start.
            await timed(client, server.search(queries[0]))
        titles = [f"bench {number}" for number in range(len(ids))]
        for row, verb, values in (
            (P50, "search", queries),
            (READ, "read", ids),
            (WRITE, "write", titles),
        ):
            for value, (server, client, _) in itertools.product(values, running):
                try:
                    taken = await timed(client, getattr(server, verb)(value))
                except click.ClickException as error:
                    if server not in PEERS:
                        raise
                    # One that still indexes may not know the note yet.
                    click.echo(f"Not counted for {server.name}: {error.message[:100]}")
                else:
                    samples[server.name][row].append(taken)
        for server, _, child in running:
            samples[server.name][MEMORY].append(peak_megabytes(child))
    return {name: summarized(rows) for name, rows in samples.items()}


def summarized(rows):
    figures = {row: statistics.median(values) for row, values in rows.items()}
    return figures | {P95: statistics.quantiles(rows[P50], n=20)[-1], MEMORY: max(rows[MEMORY])}


def verdict(ratio, limit):
    return f"{ratio:.2f}", f"{limit}" + ("" if ratio <= limit else " [red]missed[/]")


def report(title, figures):
    table = Table("", *figures, "pkb/floor", "Target", title=title)
    for row, limit in TARGETS.items():
        cells = [f"{each[row]:,.1f}" if row in each else "failed" for each in figures.values()]
        table.add_row(row, *cells, *verdict(figures["pkb"][row] / figures["floor"][row], limit))
    Console(width=120).print(table)


@click.command(help=__doc__)
@click.argument(
    "folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--notes", default=5000, show_default=True, help="How many to make, with no FOLDER.")
@click.option("--scale", is_flag=True, help="Also compare as many made notes with ten times more.")
@click.option("--starts", default=3, show_default=True, help="Starts of each kind.")
@click.option("--calls", default=200, show_default=True, help="Calls of each kind.")
def main(folder, notes, scale, starts, calls):
    def run(servers, folder, count):
        with tempfile.TemporaryDirectory() as scratch:
            title = f"{count:,} notes in {folder}" if folder else f"{count:,} generated notes"
            if folder is None:
                generate(folder := Path(scratch, "generated"), count)
            figures = anyio.run(measure, servers, folder, Path(scratch), starts, calls)
        report(title, figures)
        return figures

    count = len(notes_in(folder)) if folder else notes
    if not count:
        raise click.UsageError("There are no notes to measure. Name a folder of .md files.")
    small = run([FLOOR, PKB], folder, count)
    # Apart from the run above, because a peer that indexes in the background slows everyone.
    for peer in PEERS:
        if shutil.which(peer.name):
            run([FLOOR, PKB, peer], folder, count)
        else:
            click.echo(f"{peer.name} is not on the PATH, so it is left out.")
    if scale:
        small = run([FLOOR, PKB], None, count) if folder else small
        large = run([FLOOR, PKB], None, count * 10)
        table = Table("pkb, at ten times the notes", "Times", "Target")
        for row, limit in GROWTH.items():
            table.add_row(row, *verdict(large["pkb"][row] / small["pkb"][row], limit))
        Console().print(table)


if __name__ == "__main__":
    main()
