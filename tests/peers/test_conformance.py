"""The official conformance scenarios that can judge a server they were not written for.

The rest call tools that only the suite's own server has, and some of those pass on an "unknown
tool" reply. So each scenario here is named, and there is no total.
"""

import json
import subprocess

import pytest

from tests.pkb.web.messages import HANDSHAKE, STATELESS
from tests.pkb.web.serving import serving

BOTH_ERAS = [
    "tools-list",
    "resources-list",
    "prompts-list",
    "completion-complete",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
]
SCENARIOS = {
    HANDSHAKE: [
        *BOTH_ERAS,
        "server-initialize",
        "server-session-lifecycle",
        "ping",
        "resources-subscribe",
        "resources-unsubscribe",
    ],
    STATELESS: [
        *BOTH_ERAS,
        "server-stateless",
        "caching",
        "http-header-validation",
        "sep-2164-resource-not-found",
        "input-required-result-unsupported-methods",
    ],
}
# These checks of `server-stateless` call the suite's own tools.
NEED_ITS_TOOLS = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-server-sends-prompts-list-changed-on-subscription",
    "sep-2575-server-sends-tools-list-changed-on-subscription",
}


@pytest.fixture(scope="module")
def pkb(tmp_path_factory):
    # The suite cannot send a token.
    with serving(tmp_path_factory.mktemp("served"), "--no-auth", "--workers", "2") as served:
        yield served


@pytest.mark.parametrize(
    ("era", "scenario"), [(era, name) for era, names in SCENARIOS.items() for name in names]
)
def test_scenario(pkb, npm_command, tmp_path, era, scenario):
    suite = [*npm_command("@modelcontextprotocol/conformance", "conformance"), "server"]
    choice = ["--url", pkb.url, "--spec-version", era, "--scenario", scenario]
    done = subprocess.run([*suite, *choice, "-o", tmp_path], capture_output=True, encoding="utf-8")
    reports = list(tmp_path.rglob("checks.json"))
    assert reports, done.stdout + done.stderr
    checks = json.loads(reports[0].read_text(encoding="utf-8"))
    judged = [check for check in checks if check["id"] not in NEED_ITS_TOOLS]
    assert [check for check in judged if check["status"] in ("FAILURE", "WARNING")] == []
    assert any(check["status"] == "SUCCESS" for check in judged)
