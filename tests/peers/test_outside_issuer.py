"""`pkb serve --issuer`, with npm's oidc-provider as the issuer."""

import json
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import anyio
import httpx2
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm
from mcp.client.oauth import BrowserAuth, ClientCredentialsAuth

from tests.pkb.web.messages import ERAS, STATELESS, SUMMARY, connect
from tests.pkb.web.serving import serving, wait_for


def new_key(name):
    key = RSAAlgorithm.to_jwk(rsa.generate_private_key(65537, 2048), as_dict=True)
    del key["key_ops"]  # oidc-provider refuses it.
    return {**key, "kid": name}


OLD, NEW = new_key("old"), new_key("new")


@pytest.fixture(scope="module")
def start_issuer(node, node_modules):
    @contextmanager
    def start(*keys, port=0):
        command = [node, Path(__file__).with_name("issuer.mjs"), str(port), json.dumps(keys)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
            try:
                url = next((line for line in process.stdout if line.startswith("http")), None)
                assert url, "oidc-provider did not start."
                yield url.strip()
            finally:
                process.terminate()

    return start


@pytest.fixture(scope="module")
def issuer(start_issuer):
    with start_issuer(OLD) as url:
        yield url


@pytest.fixture(scope="module")
def pkb(tmp_path_factory, issuer):
    with serving(tmp_path_factory.mktemp("served"), "--issuer", issuer) as served:
        yield served


def token_from(issuer, resource, scope="notes:read", client="robot"):
    form = {"grant_type": "client_credentials", "scope": scope, "resource": resource}
    reply = httpx2.post(f"{issuer}/token", data=form, auth=(client, "secret"), timeout=60)
    return reply.raise_for_status().json()["access_token"]


def read(pkb, token):
    return pkb.call("read_note", token, note_id="garden/tiny")


def assert_refused(pkb, token, reason):
    reply = read(pkb, token)
    assert reply.status_code == 401
    assert reason in reply.headers["www-authenticate"]


@pytest.mark.parametrize("era", ERAS)
async def test_a_machine_signs_in_with_its_own_credentials(pkb, issuer, era):
    auth = ClientCredentialsAuth(
        pkb.url, issuer=issuer, client_id="robot", client_secret="secret", scopes=["notes:read"]
    )
    async with connect(pkb.url, era, auth=auth) as client:
        result = await client.call_tool("summarize", {"note_id": "garden/tomatoes"})
    assert result.content[0].text == SUMMARY


async def test_a_person_is_led_to_the_issuer_and_back_and_steps_up(pkb):
    visits = []

    async def sign_in(url):
        async with httpx2.AsyncClient(follow_redirects=True, timeout=60) as browser:
            page = await browser.get(url)
            visits.append(page.url)
            for prompt in ("login", "consent"):
                form = {"prompt": prompt, "login": "owner", "password": "any"}
                page = await browser.post(page.url, data=form)

    async with anyio.create_task_group() as tasks:

        async def open_url(url):
            tasks.start_soon(sign_in, url)

        async with connect(
            pkb.url, STATELESS, auth=BrowserAuth("Test", open_url=open_url)
        ) as client:
            assert not (await client.call_tool("list_notes", {})).is_error
            assert len(visits) == 1
            assert not (await client.call_tool("export_notes", {})).is_error
            assert len(visits) == 2


def test_an_expired_token_is_refused(pkb, issuer):
    token = token_from(issuer, pkb.url, client="mayfly")
    wait_for(lambda: time.time() > jwt.decode(token, options={"verify_signature": False})["exp"])
    assert_refused(pkb, token, "expired")


def test_a_token_for_another_server_is_refused(pkb, issuer):
    assert_refused(pkb, token_from(issuer, "https://other.example/mcp"), "another server")


def test_another_issuers_token_is_refused_even_with_the_same_key(pkb, start_issuer):
    with start_issuer(OLD) as other:
        assert_refused(pkb, token_from(other, pkb.url), "another issuer")


def test_an_unsigned_token_is_refused(pkb, issuer):
    good = token_from(issuer, pkb.url)
    assert read(pkb, good).status_code == 200
    claims = jwt.decode(good, options={"verify_signature": False})
    assert_refused(pkb, jwt.encode(claims, None, "none", {"kid": "old"}), "signed")
    assert_refused(pkb, good.rpartition(".")[0] + ".", "signed")


def test_an_under_scoped_token_is_refused(pkb, issuer):
    reply = pkb.call("export_notes", token_from(issuer, pkb.url, "notes:read notes:write"))
    assert reply.status_code == 403
    assert 'error="insufficient_scope"' in reply.headers["www-authenticate"]


def test_pkb_follows_a_change_of_keys(tmp_path, start_issuer):
    with ExitStack() as first_run:
        issuer = first_run.enter_context(start_issuer(OLD))
        with serving(tmp_path, "--issuer", issuer) as pkb:
            used, unused = token_from(issuer, pkb.url), token_from(issuer, pkb.url)
            assert read(pkb, used).status_code == 200
            first_run.close()
            with start_issuer(NEW, port=issuer.rpartition(":")[2]):
                fresh = token_from(issuer, pkb.url)
                wait_for(lambda: read(pkb, fresh).status_code == 200)
                assert_refused(pkb, unused, "signed")
