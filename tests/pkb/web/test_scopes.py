import re

import anyio
import httpx2
import jwt
import pytest

from pkb.commands.model_options import ModelOptions
from pkb.commands.serve import open_notes
from pkb.web import scopes
from pkb.web.app import make_app
from pkb.web.settings import Settings
from tests.pkb.web.messages import ACCEPT, bearer, open_session, request_for, tool_call
from tests.pkb.web.serving import EVERY_SCOPE, make_vault

NOTE = "note:///garden/tiny"
ARGUMENT = {"name": "note_id", "value": "gar"}
PROMPT = "review_note"
READS = [
    ("tools/call", {"name": "read_note", "arguments": {"note_id": "garden/tiny"}}),
    ("tools/call", {"name": "search_notes", "arguments": {"query": "sow"}}),
    ("resources/list", {}),
    ("resources/read", {"uri": NOTE}),
    ("prompts/get", {"name": PROMPT, "arguments": {"note_id": "garden/tiny"}}),
    ("completion/complete", {"ref": {"type": "ref/prompt", "name": PROMPT}, "argument": ARGUMENT}),
    (
        "completion/complete",
        {"ref": {"type": "ref/resource", "uri": "note:///{+note_id}"}, "argument": ARGUMENT},
    ),
]
LISTEN = ("subscriptions/listen", {"notifications": {"resourceSubscriptions": [NOTE]}})


@pytest.fixture(scope="module")
def reader(pkb):
    return pkb.token("notes:read")


@pytest.fixture(scope="module")
def blind(pkb):
    return pkb.token("notes:write notes:export")


def challenge_of(reply):
    return dict(re.findall(r'(\w+)="([^"]*)"', reply.headers["www-authenticate"]))


@pytest.mark.parametrize(("method", "params"), [*READS, LISTEN, ("server/discover", {})])
def test_no_token_is_a_401(pkb, method, params):
    reply = pkb.send(method, params)
    assert reply.status_code == 401
    assert "error" not in challenge_of(reply)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_the_challenge_leads_to_metadata_for_the_address_used(pkb, host):
    base = pkb.base.replace("127.0.0.1", host)
    as_typed = {"Host": base.removeprefix("http://")}
    challenge = challenge_of(pkb.send("tools/list", headers=as_typed))
    assert challenge["scope"] == "notes:read notes:write"
    place = challenge["resource_metadata"]
    assert place == f"{base}/.well-known/oauth-protected-resource/mcp"
    metadata = pkb.http.get(place.replace(base, pkb.base), headers=as_typed).json()
    assert metadata["resource"] == f"{base}/mcp"
    assert metadata["authorization_servers"] == [pkb.base]
    assert metadata["scopes_supported"] == EVERY_SCOPE.split()


@pytest.mark.parametrize(("method", "params"), READS)
def test_the_read_scope_is_enough_to_read(pkb, reader, method, params):
    assert not pkb.send(method, params, token=reader).json()["result"].get("isError")


@pytest.mark.parametrize(("method", "params"), [*READS, LISTEN])
def test_nothing_else_is(pkb, blind, method, params):
    reply = pkb.send(method, params, token=blind)
    assert reply.status_code == 403
    assert challenge_of(reply)["error"] == "insufficient_scope"
    assert "notes:read" in challenge_of(reply)["scope"]


def test_a_reader_can_call_no_tool_that_changes_or_exports(pkb, reader):
    tools = pkb.send("tools/list", token=reader).json()["result"]["tools"]
    changing = [tool["name"] for tool in tools if not tool["annotations"]["readOnlyHint"]]
    assert "delete_note" in changing
    for name in [*changing, "export_notes"]:
        reply = pkb.call(name, reader)
        missing = "notes:export" if name == "export_notes" else "notes:write"
        assert reply.status_code == 403
        assert set(challenge_of(reply)["scope"].split()) == {"notes:read", missing}


def test_a_session_is_checked_on_every_request(pkb, reader, blind):
    session = open_session(pkb.http, pkb.url, reader)
    write = tool_call("write_note", title="Refused", body="x")
    assert pkb.http.post(pkb.url, json=write, headers=session).status_code == 403
    assert pkb.http.post(pkb.url, json=[write], headers=session).status_code == 400
    assert pkb.http.post(pkb.url, json=write, headers=session | bearer(blind)).status_code == 404
    del session["Authorization"]
    assert pkb.http.post(pkb.url, json=write, headers=session).status_code == 401
    assert not list(pkb.vault.glob("[Rr]efused*"))


def test_a_sessions_notifications_need_the_read_scope(pkb, blind):
    assert pkb.http.get(pkb.url, headers=open_session(pkb.http, pkb.url, blind)).status_code == 403


def test_the_body_decides_and_not_the_headers(pkb, reader):
    params = {"name": "delete_note", "arguments": {"note_id": "garden/tiny"}}
    reply = pkb.send("tools/call", params, token=reader, headers={"Mcp-Name": "read_note"})
    assert reply.status_code == 403


def test_a_token_in_the_query_is_no_token(pkb, token):
    assert pkb.http.post(pkb.url, params={"access_token": token}, headers=ACCEPT).status_code == 401


def test_everything_that_pkb_offers_has_a_scope(pkb, token):
    def listed(method, key, field):
        return {each[field] for each in pkb.send(method, token=token).json()["result"][key]}

    assert listed("tools/list", "tools", "name") == set(scopes.TOOLS)
    assert listed("prompts/list", "prompts", "name") == set(scopes.PROMPTS)
    uris = listed("resources/templates/list", "resourceTemplates", "uriTemplate")
    uris |= listed("resources/list", "resources", "uri")
    assert {uri.partition(":")[0] for uri in uris} == set(scopes.URI_SCHEMES)


async def test_something_new_is_denied_whatever_the_token(tmp_path):
    ran = []

    def novelty() -> str:
        ran.append(True)
        return "secret"

    def with_novelty(**options):
        server, vault = open_notes(make_vault(tmp_path / "vault"), False, ModelOptions(), **options)
        server.tool()(novelty)
        server.prompt()(novelty)
        server.resource("novelty://all")(novelty)
        return server, vault

    settings = Settings(("http://127.0.0.1:8000",), tmp_path)
    claims = {"iss": settings.issuer_url, "aud": settings.resources, "scope": EVERY_SCOPE}
    token = jwt.encode({**claims, "exp": 2**32}, settings.signing_key)
    app = make_app(with_novelty, settings, stopping=anyio.Event())
    async with (
        app.router.lifespan_context(app),
        httpx2.AsyncClient(transport=httpx2.ASGITransport(app)) as http,
    ):

        async def send(method, params):
            body, headers = request_for(method, params, token)
            return (await http.post(settings.resources[0], json=body, headers=headers)).json()

        for method, params in [
            ("tools/call", {"name": "novelty"}),
            ("prompts/get", {"name": "novelty"}),
            ("resources/read", {"uri": "novelty://all"}),
            ("completion/complete", {"ref": {"type": "ref/prompt", "name": "novelty"}}),
        ]:
            assert "give it a scope" in (await send(method, params))["error"]["message"]
        assert (await send("novelty/do", {}))["error"]["code"] == -32601
    assert not ran
