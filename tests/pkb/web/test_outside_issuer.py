"""`--issuer`, against a stand-in that signs what a test asks. tests/peers has a real issuer."""

import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from jwt.algorithms import ECAlgorithm

from pkb.web.outside import DiscoveryError, discover
from tests.pkb.web.messages import open_session, request_for
from tests.pkb.web.serving import EVERY_SCOPE, serving, wait_for
from tests.pkb.web.stand_ins import stand_in

PUBLIC = "https://notes.example"
KEYS = {name: ec.generate_private_key(ec.SECP256R1()) for name in ("first", "second", "third")}


def publish(issuer, *names):
    keys = [{**ECAlgorithm.to_jwk(KEYS[n].public_key(), as_dict=True), "kid": n} for n in names]
    issuer.pages["/keys"] = {"keys": keys}


@pytest.fixture(scope="module")
def running_issuer():
    with stand_in() as issuer:
        metadata = {"issuer": issuer.url, "jwks_uri": f"{issuer.url}/keys"}
        issuer.pages["/.well-known/openid-configuration"] = metadata
        yield issuer


@pytest.fixture
def issuer(running_issuer):
    publish(running_issuer, "first")
    return running_issuer


@pytest.fixture(scope="module")
def pkb(tmp_path_factory, running_issuer):
    options = ["--issuer", running_issuer.url, "--public-url", "https://Notes.example:443/mcp"]
    with serving(tmp_path_factory.mktemp("outside"), *options) as served:
        yield served


def mint(issuer, kid="first", key=None, algorithm="ES256", **changes):
    claims = {"iss": issuer.url, "aud": f"{PUBLIC}/mcp", "sub": "ann", "scope": EVERY_SCOPE}
    claims |= {"exp": time.time() + 600, **changes}
    given = {name: value for name, value in claims.items() if value is not None}
    return jwt.encode(given, KEYS[kid] if key is None else key, algorithm, {"kid": kid})


def status(pkb, token):
    return pkb.send("resources/list", token=token).status_code


@pytest.mark.parametrize(
    "claims",
    [
        {},
        {"aud": ["https://other.example", f"{PUBLIC}/mcp"]},
        {"scope": None, "scp": ["notes:read"]},
        {"scope": None, "scp": "openid notes:read"},
    ],
)
def test_a_good_token_is_accepted(pkb, issuer, claims):
    assert status(pkb, mint(issuer, **claims)) == 200


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"exp": time.time() - 1}, "expired"),
        ({"nbf": 2**32}, "not valid yet"),
        ({"aud": "https://other.example/mcp"}, "another server"),
        ({"iss": "https://other.example"}, "another issuer"),
        ({"exp": None}, "must have"),
        ({"aud": None}, "must have"),
        ({"key": KEYS["second"]}, "signed"),
        ({"key": "", "algorithm": "none"}, "signed"),
        ({"key": "k" * 32, "algorithm": "HS256"}, "signed"),
        ({"kid": "third"}, "signed"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, dict) else value,
)
def test_a_bad_token_is_refused_with_the_reason(pkb, issuer, changes, reason):
    reply = pkb.send("resources/list", token=mint(issuer, **changes))
    assert reply.status_code == 401
    assert 'error="invalid_token"' in reply.headers["www-authenticate"]
    assert reason in reply.json()["error_description"]


@pytest.mark.parametrize("token", ["opaque", "a.b.c", "e30.e30.", "W10.W10.W10"])
def test_what_is_no_token_is_refused(pkb, issuer, token):
    assert status(pkb, token) == 401


def test_a_token_with_none_of_our_scopes_sees_nothing(pkb, issuer):
    assert pkb.send("tools/list", token=mint(issuer, scope="openid")).status_code == 403


def test_keys_rotate_without_a_restart(pkb, issuer):
    assert status(pkb, mint(issuer)) == 200
    publish(issuer, "second")
    wait_for(lambda: status(pkb, mint(issuer, "second")) == 200)
    assert status(pkb, mint(issuer, "first")) == 401
    publish(issuer, "first")
    wait_for(lambda: status(pkb, mint(issuer)) == 200)


def test_an_issuer_that_is_down_is_a_503_and_known_keys_still_work(pkb, issuer):
    assert status(pkb, mint(issuer)) == 200
    del issuer.pages["/keys"]
    wait_for(lambda: status(pkb, mint(issuer, "third")) == 503)
    assert status(pkb, mint(issuer)) == 200


@pytest.mark.parametrize("stateless", [True, False])
def test_a_stream_ends_when_its_token_does(pkb, issuer, stateless):
    def listen(token):
        if stateless:
            asked = {"notifications": {"resourcesListChanged": True}}
            body, headers = request_for("subscriptions/listen", asked, token)
            return pkb.http.post(pkb.url, json=body, headers=headers).is_success and token
        headers = session | {"Authorization": f"Bearer {token}"}
        return pkb.http.get(pkb.url, headers=headers).is_success and token

    session = open_session(pkb.http, pkb.url, mint(issuer))
    for _ in range(2):  # The second shows that the client can come back with a new token.
        # A busy machine may let a token expire before it arrives, hence the retry.
        token = wait_for(lambda: listen(mint(issuer, exp=int(time.time()) + 1)))
        assert status(pkb, token) == 401


def test_behind_a_proxy_every_address_is_the_public_one(pkb, issuer):
    proxied = {"Host": "notes.example", "Origin": PUBLIC}
    metadata = pkb.http.get(f"{pkb.base}/.well-known/oauth-protected-resource", headers=proxied)
    assert metadata.json()["resource"] == f"{PUBLIC}/mcp"
    assert metadata.json()["authorization_servers"] == [issuer.url]
    reply = pkb.send("tools/call", {"name": "export_notes"}, token=mint(issuer), headers=proxied)
    assert reply.json()["result"]["structuredContent"]["url"].startswith(f"{PUBLIC}/exports/")
    assert pkb.http.post(f"{pkb.base}/register").status_code == 404


def test_request_state_belongs_to_the_user_who_began_the_call(pkb, issuer):
    params = {"name": "summarize", "arguments": {"note_id": "garden/tomatoes"}}
    state = pkb.send("tools/call", params, token=mint(issuer)).json()["result"]["requestState"]
    again = pkb.send("tools/call", {**params, "requestState": state}, token=mint(issuer, sub="bo"))
    assert again.json()["error"]["code"] == -32602


@pytest.mark.parametrize(
    "place",
    [
        "/.well-known/oauth-authorization-server/realm",
        "/.well-known/openid-configuration/realm",
        "/realm/.well-known/openid-configuration",
    ],
)
def test_discovery_finds_an_issuer_with_a_path(place):
    with stand_in() as other:
        other.pages[place] = {"issuer": f"{other.url}/realm/", "jwks_uri": f"{other.url}/keys"}
        assert discover(f"{other.url}/realm").url == f"{other.url}/realm/"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"issuer": "https://other.example"}, "calls itself"),
        ({"jwks_uri": "http://keys.example"}, "over https"),
        (None, "no metadata"),
    ],
)
def test_discovery_refuses_what_it_cannot_trust(changes, message):
    with stand_in() as other:
        if changes:
            metadata = {"issuer": other.url, "jwks_uri": other.url, **changes}
            other.pages["/.well-known/openid-configuration"] = metadata
        with pytest.raises(DiscoveryError, match=message):
            discover(other.url)
