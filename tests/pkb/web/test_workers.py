"""Separate processes. Each also listens alone on a port, which lets a test choose one."""

import json

import psutil
import pytest

from tests.pkb.web.messages import (
    ERAS,
    SUMMARY,
    answer_to,
    bearer,
    connect,
    open_session,
    tool_call,
)
from tests.pkb.web.serving import serving, wait_for
from tests.pkb.web.signing_in import approve, authorize, query_of, redeem, register

SAVE = {"name": "summarize_and_save", "arguments": {"note_id": "garden/tomatoes"}}


@pytest.fixture(scope="module")
def pkb(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("workers"), "--workers", "2") as served:
        for base in workers_of(served).values():
            served.http.get(f"{base}/health").raise_for_status()
        yield served


@pytest.fixture(scope="module")
def token(pkb):
    return pkb.token()


def workers_of(pkb):
    """Each worker's process, and its own address."""

    def both_listening():
        found = {
            child: f"http://127.0.0.1:{connection.laddr.port}"
            for child in psutil.Process(pkb.process.pid).children(recursive=True)
            if child.status() != psutil.STATUS_ZOMBIE
            for connection in child.net_connections()
            if connection.status == psutil.CONN_LISTEN
            and not pkb.base.endswith(f":{connection.laddr.port}")
        }
        return len(found) == len(set(found.values())) == 2 and found

    return wait_for(both_listening)


def saved_text(pkb, result):
    note_id = result["content"][0]["text"].removeprefix("saved: ")
    return (pkb.vault / f"{note_id}.md").read_text(encoding="utf-8")


def test_a_call_begun_on_one_worker_finishes_on_another_and_counts_once(pkb, token):
    first, second = workers_of(pkb).values()
    before = pkb.metrics()
    result = pkb.send("tools/call", SAVE, token=token, base=first).json()["result"]
    for base in (second, second):
        answers = {key: answer_to(each, "Relay") for key, each in result["inputRequests"].items()}
        again = {**SAVE, "requestState": result["requestState"], "inputResponses": answers}
        result = pkb.send("tools/call", again, token=token, base=base).json()["result"]
    assert SUMMARY in saved_text(pkb, result)
    for base in (first, second):
        added = pkb.metrics(base) - before
        assert added["pkb_calls_total summarize_and_save"] == 1
        assert added["pkb_call_duration_seconds_count summarize_and_save"] == 1
        assert added["pkb_samples_total client"] == added["pkb_forms_total accept"] == 1


def test_a_session_can_be_used_through_another_worker(pkb, token):
    holder, other = (f"{base}/mcp" for base in workers_of(pkb).values())
    session = open_session(pkb.http, holder, token)
    call = tool_call("summarize_and_save", note_id="garden/tomatoes")
    with pkb.http.stream("POST", other, json=call, headers=session) as stream:
        for line in stream.iter_lines():
            if line.startswith("data:") and "method" in (message := json.loads(line[5:])):
                answer = {
                    "jsonrpc": "2.0",
                    "id": message["id"],
                    "result": answer_to(message, "Via"),
                }
                pkb.http.post(other, json=answer, headers=session).raise_for_status()
    assert SUMMARY in saved_text(pkb, message["result"])
    assert pkb.http.post(other, json=call, headers=session | bearer(pkb.token())).status_code == 404
    pkb.http.delete(other, headers=session).raise_for_status()
    assert pkb.http.post(holder, json=call, headers=session).status_code == 404


@pytest.mark.parametrize("session_id", ["7-abc", "0-", "-", "abc"])
def test_an_unknown_session_is_a_404(pkb, token, session_id):
    headers = open_session(pkb.http, pkb.url, token) | {"Mcp-Session-Id": session_id}
    assert pkb.http.post(pkb.url, json=tool_call("list_notes"), headers=headers).status_code == 404


@pytest.mark.parametrize("era", ERAS)
async def test_the_sdks_client_notices_nothing(pkb, token, era):
    async with connect(pkb.url, era, token, title=f"Shared {era}") as client:
        result = await client.call_tool(SAVE["name"], SAVE["arguments"])
    assert result.content[0].text.startswith("saved: ")


def test_a_sign_in_and_an_export_can_cross_workers(pkb):
    first, second = workers_of(pkb).values()
    one, other = (type(pkb)(**vars(pkb) | {"base": base}) for base in (first, second))
    client_id = register(one).json()["client_id"]
    page = authorize(other, client_id, "notes:export").replace(pkb.base, first)
    code = query_of(approve(pkb, page, "notes:export").headers["location"])["code"]
    token = redeem(other, client_id, code).json()["access_token"]
    assert redeem(one, client_id, code).status_code == 400
    link = one.call("export_notes", token).json()["result"]["structuredContent"]["url"]
    assert pkb.http.get(link.replace(pkb.base, second), headers=bearer(token)).content[:2] == b"PK"


def test_a_dead_worker_is_replaced_and_no_counter_falls(pkb, token):
    victim, base = next(iter(workers_of(pkb).items()))
    pkb.send("tools/call", {"name": "list_notes"}, token=token, base=base).raise_for_status()
    session = open_session(pkb.http, f"{base}/mcp", token)
    before = pkb.metrics()
    victim.kill()
    wait_for(lambda: pkb.events("worker_died"))
    assert pkb.metrics(base) == before
    reply = pkb.http.post(f"{base}/mcp", json=tool_call("list_notes"), headers=session)
    assert reply.status_code == 404  # Which tells a client to shake hands again.
    assert pkb.http.get(f"{base}/health").is_success
