"""The embedded issuer's flow, a step at a time, so that a test can stop or stray at any of them."""

import base64
import hashlib
from urllib.parse import parse_qsl, urlsplit

CALLBACK = "http://127.0.0.1:9/callback"  # Read from the Location header, and never visited.
VERIFIER = "a-secret-that-only-this-client-knows-0123456789"


def register(pkb, **metadata):
    usual = {
        "client_name": "Test",
        "redirect_uris": [CALLBACK],
        "token_endpoint_auth_method": "none",
    }
    return pkb.http.post(f"{pkb.base}/register", json=usual | metadata)


def authorize(pkb, client_id, scope, **changes):
    """Returns where the browser is sent: the consent page, or back with an error."""
    challenge = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest())
    query = {
        "response_type": "code",
        "client_id": client_id,
        "scope": scope,
        "state": "my-state",
        "code_challenge": challenge.decode().rstrip("="),
        "code_challenge_method": "S256",
        **changes,
    }
    given = {name: value for name, value in query.items() if value is not None}
    return pkb.http.get(f"{pkb.base}/authorize", params=given).headers["location"]


def approve(pkb, page, scope, **changes):
    form = {"answer": "allow", "scope": scope.split(), "passcode": pkb.passcode}
    return pkb.http.post(page, data=form | changes)


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def get_code(pkb, scope):
    client_id = register(pkb).json()["client_id"]
    back = approve(pkb, authorize(pkb, client_id, scope), scope).headers["location"]
    return client_id, query_of(back)["code"]


def redeem(pkb, client_id, code, verifier=VERIFIER):
    form = {"grant_type": "authorization_code", "code": code, "code_verifier": verifier}
    return pkb.http.post(f"{pkb.base}/token", data={**form, "client_id": client_id})


def refresh(pkb, client_id, refresh_token, **more):
    form = {"grant_type": "refresh_token", "refresh_token": refresh_token, **more}
    return pkb.http.post(f"{pkb.base}/token", data={**form, "client_id": client_id})


def sign_in(pkb, scope):
    client_id, code = get_code(pkb, scope)
    return {**redeem(pkb, client_id, code).raise_for_status().json(), "client_id": client_id}
