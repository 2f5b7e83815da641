import os
import stat
from pathlib import Path

import anyio
import httpx2
import jwt
import pytest
from mcp.client.oauth import BrowserAuth

from pkb.web import records
from tests.pkb.web.messages import ERAS, connect
from tests.pkb.web.serving import EVERY_SCOPE
from tests.pkb.web.signing_in import (
    approve,
    authorize,
    get_code,
    query_of,
    redeem,
    refresh,
    register,
    sign_in,
)

READ = "notes:read"


@pytest.fixture
def client_id(pkb):
    return register(pkb).json()["client_id"]


@pytest.mark.parametrize("era", ERAS)
async def test_the_sdks_client_signs_in_and_steps_up(pkb, era):
    asked = []

    async def owner(url):
        async with httpx2.AsyncClient(
            follow_redirects=True, trust_env=False, timeout=90
        ) as browser:
            page = await browser.get(url)
            asked.append([scope for scope in EVERY_SCOPE.split() if scope in page.text])
            form = {"answer": "allow", "scope": asked[-1], "passcode": pkb.passcode}
            await browser.post(page.url, data=form)

    async with anyio.create_task_group() as tasks:

        async def open_url(url):
            tasks.start_soon(owner, url)

        async with connect(pkb.url, era, auth=BrowserAuth("Test", open_url=open_url)) as client:
            assert not (await client.call_tool("read_note", {"note_id": "garden/tiny"})).is_error
            assert not (await client.call_tool("export_notes", {})).is_error
    assert asked == [["notes:read", "notes:write"], EVERY_SCOPE.split()]


@pytest.mark.parametrize("passcode", ["", "AAAA-AAAA-AAAA-AAAA", "пароль"])
def test_only_the_passcode_approves(pkb, client_id, passcode):
    page = authorize(pkb, client_id, READ)
    assert approve(pkb, page, READ, passcode=passcode).status_code == 403
    assert pkb.passcode not in pkb.http.get(page).text
    as_pasted = f" {pkb.passcode.lower().replace('-', ' ')}\n"
    assert "code" in query_of(approve(pkb, page, READ, passcode=as_pasted).headers["location"])
    assert approve(pkb, page, READ).status_code == 404


def test_denying_tells_the_client(pkb, client_id):
    reply = approve(pkb, authorize(pkb, client_id, READ), READ, answer="deny", passcode="")
    assert query_of(reply.headers["location"]) == {"error": "access_denied", "state": "my-state"}


def test_the_grant_is_what_was_both_asked_for_and_ticked(pkb, client_id):
    page = authorize(pkb, client_id, "notes:read notes:write")
    back = approve(pkb, page, "notes:read notes:export").headers["location"]
    assert redeem(pkb, client_id, query_of(back)["code"]).json()["scope"] == READ


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
    ],
)
def test_a_bad_application_never_reaches_the_owner(pkb, client_id, change, error):
    assert query_of(authorize(pkb, client_id, READ, **change))["error"] == error


@pytest.mark.parametrize(
    ("uri", "status"),
    [
        ("http://localhost:1/", 201),
        ("https://app.example/callback", 201),
        ("cursor://mcp/callback", 201),
        ("http://app.example/callback", 400),
        ("javascript:alert(1)", 400),
    ],
)
def test_a_code_may_only_go_somewhere_safe(pkb, uri, status):
    assert register(pkb, redirect_uris=[uri]).status_code == status


def test_a_code_works_once_for_its_own_client_and_verifier(pkb, client_id):
    owner, code = get_code(pkb, READ)
    assert redeem(pkb, client_id, code).json()["error"] == "invalid_grant"
    assert redeem(pkb, owner, code, "another-verifier").json()["error"] == "invalid_grant"
    assert redeem(pkb, owner, code).status_code == 200
    assert redeem(pkb, owner, code).json()["error"] == "invalid_grant"


def test_a_refresh_token_works_once_and_adds_no_scope(pkb):
    first = sign_in(pkb, READ)
    client_id, old = first["client_id"], first["refresh_token"]
    assert refresh(pkb, client_id, old, scope=EVERY_SCOPE).json()["error"] == "invalid_scope"
    second = refresh(pkb, client_id, old).json()
    assert pkb.send("resources/list", token=second["access_token"]).status_code == 200
    assert refresh(pkb, client_id, old).json()["error"] == "invalid_grant"
    assert pkb.send("resources/list", token=second["refresh_token"]).status_code == 401


def test_a_client_can_sign_out(pkb):
    tokens = sign_in(pkb, READ)
    form = {"client_id": tokens["client_id"], "token": tokens["refresh_token"]}
    pkb.http.post(f"{pkb.base}/revoke", data=form).raise_for_status()
    assert refresh(pkb, tokens["client_id"], tokens["refresh_token"]).status_code == 400


@pytest.mark.parametrize(("key", "algorithm"), [(None, "none"), ("k" * 32, "HS256")])
def test_a_token_that_pkb_did_not_sign_is_refused(pkb, token, key, algorithm):
    claims = jwt.decode(token, options={"verify_signature": False})
    assert pkb.send("tools/list", token=jwt.encode(claims, key, algorithm)).status_code == 401


def test_secrets_are_kept_from_the_log_and_from_other_users(pkb):
    tokens = sign_in(pkb, READ)
    files = pkb.events("listening")[0]
    grants, passcode = Path(files["grants_file"]), Path(files["passcode_file"])
    for secret in (pkb.passcode, tokens["access_token"], tokens["refresh_token"]):
        assert secret not in pkb.log
        assert secret.encode() not in grants.read_bytes()
    if os.name == "posix":
        assert {stat.S_IMODE(path.stat().st_mode) for path in (grants, passcode)} == {0o600}


def test_records_expire_and_a_flood_of_one_kind_spares_the_others(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "MAX_OF_A_KIND", 3)
    store = records.Records(tmp_path / "records.db")
    store.put("client", "mine", "kept")
    store.put("code", "late", "gone", seconds=-1)
    for number in "12345":
        store.put("stranger", number, number)
    assert sorted(store.all("stranger")) == ["3", "4", "5"]
    assert (store.get("client", "mine"), store.get("code", "late")) == ("kept", None)
