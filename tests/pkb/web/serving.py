"""A real `pkb serve --http` process, for tests and benchmarks."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import psutil
from prometheus_client.parser import text_string_to_metric_families

from tests.pkb.web.messages import request_for
from tests.pkb.web.signing_in import sign_in

EVERY_SCOPE = "notes:read notes:write notes:export"
LONG = "Tomatoes want sun, basil wants warmth, and both of them sulk in a cold, wet spring. " * 2


def make_vault(folder):
    """Seven notes, which is over the cap. The two in `garden` are within it."""
    notes = {"garden/tomatoes": LONG, "garden/tiny": "Sow in May."}
    notes |= {f"diary/day-{n}": f"Day {n}. #diary" for n in range(5)}
    for note_id, text in notes.items():
        path = folder / f"{note_id}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return folder


def environment(home, **extra):
    ours = {name: value for name, value in os.environ.items() if not name.startswith("OTEL_")}
    return {**ours, "PKB_HOME": str(home), **extra}


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "Waited too long."
        time.sleep(0.05)
    return found


@dataclass
class Served:
    process: subprocess.Popen
    vault: Path
    log_file: Path
    http: httpx2.Client
    base: str = ""

    @property
    def url(self):
        return f"{self.base}/mcp"

    @property
    def log(self):
        return self.log_file.read_text(encoding="utf-8")

    def events(self, name):
        lines = [json.loads(line) for line in self.log.split("\n")[:-1]]
        return [line for line in lines if line.get("event") == name]

    @property
    def passcode(self):
        path = Path(self.events("listening")[0]["passcode_file"])
        return path.read_text(encoding="utf-8").strip()

    def token(self, scope=EVERY_SCOPE):
        return sign_in(self, scope)["access_token"]

    def send(self, method, params=None, *, token=None, base=None, headers=None):
        """One stateless-era request, with nothing between the test and the reply."""
        body, usual = request_for(method, params, token)
        return self.http.post(
            f"{base or self.base}/mcp", json=body, headers=usual | (headers or {})
        )

    def call(self, tool, token=None, **arguments):
        return self.send("tools/call", {"name": tool, "arguments": arguments}, token=token)

    def metrics(self, base=None):
        """Like {"pkb_calls_total summarize": 2}: a sample's name, then its labels' values."""
        text = self.http.get(f"{base or self.base}/metrics").raise_for_status().text
        samples = [s for family in text_string_to_metric_families(text) for s in family.samples]
        found = Counter({" ".join([s.name, *s.labels.values()]): s.value for s in samples})
        assert len(found) == len(samples), "A series appears twice."
        return found


@contextmanager
def serving(folder, *options, port=0, **variables):
    """Serve `folder/vault`, made if need be. pkb's own files go into `folder/home`."""
    vault, log_file = folder / "vault", folder / "stderr.log"
    if not vault.exists():
        make_vault(vault)
    command = [sys.executable, "-m", "pkb", "serve", "--vault", vault, "--http", str(port)]
    with (
        log_file.open("wb") as stderr,
        httpx2.Client(trust_env=False, timeout=90) as http,
        subprocess.Popen(
            [*command, *options],
            stdin=subprocess.DEVNULL,
            stderr=stderr,
            env=environment(folder / "home", **variables),
        ) as process,
    ):
        served = Served(process, vault, log_file, http)
        try:
            wait_for(lambda: '"listening"' in served.log or process.poll() is not None)
            assert process.poll() is None, served.log
            served.base = f"http://{wait_for(lambda: served.events('listening'))[0]['address']}"
            http.get(f"{served.base}/health").raise_for_status()
            yield served
        finally:
            stop(process)


def stop(process):
    process.terminate()
    try:
        process.wait(60)
    except subprocess.TimeoutExpired:
        for each in [*psutil.Process(process.pid).children(), process]:
            each.kill()
        raise
