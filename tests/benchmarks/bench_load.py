"""pkb over HTTP, with auth and metrics on: against a bare SDK server, then under a mixed load."""

import json
import random
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlsplit

import click
import psutil

from tests.pkb.web.messages import ERAS, STATELESS, open_session, request_for, tool_call
from tests.pkb.web.serving import serving, stop, wait_for

NOTES, LOGS, WORDS = 500, 50, 2000
MIN_THROUGHPUT, MAX_GROWTH = 0.7, 1.1


class Caller:
    """A client on one connection. The SDK's costs as much as the server, and would be the limit."""

    def __init__(self, http, url, era, token=None):
        self.token = token
        self.session = None if era == STATELESS else open_session(http, url, token)
        self.address = urlsplit(url).netloc

    def connect(self):
        return closing(HTTPConnection(self.address, timeout=120))

    def call(self, connection, tool, **arguments):
        body, headers = tool_call(tool, **arguments), self.session
        if headers is None:
            body, headers = request_for("tools/call", body["params"], self.token)
        headers = {**headers, "Content-Type": "application/json"}
        connection.request("POST", "/mcp", json.dumps(body).encode(), headers)
        text = connection.getresponse().read().decode()
        events = [line[5:] for line in text.split("\r\n") if line.startswith("data:")]
        reply = json.loads(events[-1] if events else text)
        if "result" not in reply or reply["result"].get("isError"):
            raise ValueError(f"{tool}: {text[:300]}")


def make_notes(vault):
    dice = random.Random(0)
    (vault / "logs").mkdir(parents=True)
    for number in range(NOTES):
        text = " ".join(f"word{dice.randrange(WORDS)}" for _ in range(200))
        (vault / f"note-{number}.md").write_text(f"# Note {number}\n\n{text}\n", encoding="utf-8")
    for number in range(LOGS):
        (vault / "logs" / f"{number}.md").write_text("# Log\n", encoding="utf-8")


@contextmanager
def bare_server(vault):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    script = Path(__file__).with_name("bare_http.py")
    with subprocess.Popen([sys.executable, script, vault, str(port)]) as process:
        try:
            wait_for(lambda: is_up(port))
            yield process, f"http://127.0.0.1:{port}/mcp"
        finally:
            stop(process)


def is_up(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def family_of(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def cpu_seconds(process):
    return sum(sum(each.cpu_times()[:2]) for each in family_of(process))


def read_for(seconds, process, callers):
    """Returns the number of calls, and the wall and server CPU time that they took."""

    def read(caller):
        calls = 0
        with caller.connect() as connection:
            while time.monotonic() < start + seconds:
                caller.call(connection, "read_note", note_id=f"note-{calls % NOTES}")
                calls += 1
        return calls

    start, cpu = time.monotonic(), cpu_seconds(process)
    with ThreadPoolExecutor(len(callers)) as pool:
        calls = sum(pool.map(read, callers))
    return Counter(calls=calls, wall=time.monotonic() - start, cpu=cpu_seconds(process) - cpu)


def compare(pkb, token, turns):
    """The two servers take turns, so that a busy moment on the machine hurts both alike."""
    passed = True
    with bare_server(pkb.vault) as (bare, bare_url):
        for era in ERAS:
            sides = {
                "bare": (bare, [Caller(pkb.http, bare_url, era) for _ in range(16)]),
                "pkb": (pkb.process, [Caller(pkb.http, pkb.url, era, token) for _ in range(16)]),
            }
            totals = {name: Counter() for name in sides}
            for turn in range(turns + 1):
                for name, side in sides.items():
                    measured = read_for(1, *side)
                    if turn:  # The first turn warms up.
                        totals[name] += measured
            rate = {name: each["calls"] / each["wall"] for name, each in totals.items()}
            cost = {name: each["cpu"] / each["calls"] * 1000 for name, each in totals.items()}
            ratio = rate["pkb"] / rate["bare"]
            passed &= report(
                ratio >= MIN_THROUGHPUT,
                f"read_note, {era}: {ratio:.2f} of the bare server's throughput "
                f"({rate['pkb']:.0f} and {rate['bare']:.0f} calls a second; "
                f"{cost['pkb']:.2f} and {cost['bare']:.2f} ms of CPU a call)",
            )
    return passed


def mixed_work(number, caller, deadline):
    """Four reads to each write. Returns each call's time, the errors, and the confirmed writes."""
    dice, times, errors, written = random.Random(number), [], [], []
    with caller.connect() as connection:
        while (start := time.monotonic()) < deadline:
            mark = f"mark-{number}-{len(times)}"
            tool, arguments = dice.choices(
                [
                    ("read_note", {"note_id": f"note-{dice.randrange(NOTES)}"}),
                    ("search_notes", {"query": f"word{dice.randrange(WORDS)}"}),
                    ("append_note", {"note_id": f"logs/{dice.randrange(LOGS)}", "text": mark}),
                    ("write_note", {"title": f"logs/{mark}", "body": mark}),
                ],
                weights=[60, 20, 15, 5],
            )[0]
            try:
                caller.call(connection, tool, **arguments)
                written += [mark] * (tool in ("append_note", "write_note"))
            except (OSError, HTTPException, ValueError) as error:
                errors.append(repr(error))
                connection.close()
            times.append(time.monotonic() - start)
    return times, errors, written


def load(pkb, token, clients, seconds):
    callers = [Caller(pkb.http, pkb.url, ERAS[number % 2], token) for number in range(clients)]
    before, memory, deadline = pkb.metrics(), [], time.monotonic() + seconds
    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(mixed_work, *each, deadline) for each in enumerate(callers)]
        while time.monotonic() < deadline:
            memory.append(sum(each.memory_info().rss for each in family_of(pkb.process)) / 1e6)
            time.sleep(0.25)
    results = zip(*(each.result() for each in running), strict=True)
    times, errors, written = ([item for part in parts for item in part] for parts in results)

    texts = (path.read_text(encoding="utf-8") for path in (pkb.vault / "logs").glob("*.md"))
    on_disk = Counter(word for text in texts for word in text.split())
    lost = sum(on_disk[mark] != 1 for mark in written)
    added = pkb.metrics() - before
    counted = sum(count for name, count in added.items() if name.startswith("pkb_calls_total"))
    quarter = max(1, len(memory) // 4)  # The first is left out: threads and caches are filling.
    early, late = median(memory[quarter : 2 * quarter]), median(memory[-quarter:])
    percentiles = quantiles(times, n=100)
    click.echo(
        f"\n{clients} clients, half in each era, for {seconds} s: {len(times):,} calls, "
        f"p50 {percentiles[49] * 1000:.0f} ms, p99 {percentiles[98] * 1000:.0f} ms"
    )
    verdicts = [
        report(not errors, f"{len(errors)} errors {' '.join(errors[:3])}"),
        report(written and not lost, f"{lost} of {len(written):,} writes lost or doubled"),
        report(counted == len(times), f"{counted:,.0f} calls counted at /metrics"),
        report(late <= early * MAX_GROWTH, f"memory {early:.0f} MB early, {late:.0f} MB late"),
    ]
    return all(verdicts)


def report(passed, line):
    click.echo(f"{'ok  ' if passed else 'MISS'} {line}")
    return bool(passed)


@click.command()
@click.option("--clients", type=click.IntRange(1), default=100, show_default=True)
@click.option("--seconds", type=click.IntRange(1), default=60, show_default=True)
@click.option("--workers", default="1", show_default=True, help="The bare server always has one.")
@click.option(
    "--turns",
    type=click.IntRange(0),
    default=5,
    show_default=True,
    help="Seconds that each server gets in the comparison, in each era. 0 leaves it out.",
)
def main(clients, seconds, workers, turns):
    """Compare pkb's throughput with a bare server's, then put it under load."""
    with tempfile.TemporaryDirectory() as folder:
        make_notes(Path(folder, "vault"))
        with serving(Path(folder), "--workers", workers) as pkb:
            token = pkb.token()
            pkb.call(
                "search_notes", token, query="word1"
            ).raise_for_status()  # Waits for the index.
            fast = compare(pkb, token, turns) if turns else True
            sound = load(pkb, token, clients, seconds)
    sys.exit(0 if fast and sound else 1)


if __name__ == "__main__":
    main()
