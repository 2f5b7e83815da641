"""`pkb call --server URL`, against pkb's own server and its sign-in."""

import webbrowser
import zipfile

import pytest

from tests.pkb.models.provider import dead_address
from tests.pkb.web.serving import serving
from tests.pkb.web.signing_in import approve


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as served:
        yield served


@pytest.fixture
def owner(served, monkeypatch):
    """Stands in for the browser and the person at it, who grants the scopes in this list."""
    scopes = ["notes:read", "notes:write", "notes:export"]

    def visit(url):
        page = served.http.get(url, follow_redirects=True).url
        served.http.get(approve(served, page, " ".join(scopes)).headers["location"])

    monkeypatch.setattr(webbrowser, "get", lambda: None)
    monkeypatch.setattr(webbrowser, "open", visit)
    return scopes


def test_sign_in_step_up_and_save_the_export(pkb, served, owner, era, tmp_path):
    saved = tmp_path / "notes.zip"
    done = pkb("call", "--server", served.url, "export_notes", "--era", era, "--save", saved)
    assert done.exit_code == 0, done.stderr
    assert done.stderr.count(f"{served.base}/authorize?") == 2
    with zipfile.ZipFile(saved) as archive:
        assert archive.read("garden/tiny.md") == b"Sow in May."


def test_a_scope_that_the_owner_withholds(pkb, served, owner):
    owner.remove("notes:export")
    done = pkb("call", "--server", served.url, "export_notes")
    assert done.exit_code == 1
    assert "Signing in failed" in done.stderr


def test_a_token_from_the_environment(pkb, served, monkeypatch, era):
    monkeypatch.setenv("NOTES_TOKEN", token := served.token("notes:read"))
    call = ["call", "--server", served.url, "--token-env", "NOTES_TOKEN", "--era", era]
    done = pkb(*call, "summarize", "note_id=garden/tomatoes", "--show-sequence")
    assert "Stub reply" in done.stdout
    refused = pkb(*call, "export_notes")
    assert "a token for notes:" in refused.stderr
    assert token not in done.output + refused.output


def test_a_token_given_in_place_of_its_variable_is_not_repeated(pkb, served):
    done = pkb("call", "--server", served.url, "--token-env", "the-token-itself")
    assert "name of a variable" in done.stderr
    assert "the-token-itself" not in done.output


def test_with_no_terminal_and_no_browser_it_does_not_wait(pkb, served, monkeypatch):
    def no_browser():
        raise webbrowser.Error

    monkeypatch.setattr(webbrowser, "get", no_browser)
    assert "--token-env" in pkb("call", "--server", served.url).stderr


def test_an_address_that_is_not_the_mcp_endpoint(pkb, served, monkeypatch):
    monkeypatch.setenv("NOTES_TOKEN", served.token())
    done = pkb("call", "--server", f"{served.base}/health", "--token-env", "NOTES_TOKEN")
    assert "usually ends in /mcp" in done.stderr


def test_a_server_that_is_down(pkb):
    with dead_address() as url:
        done = pkb("call", "--server", f"{url}/mcp")
    assert (done.exit_code, "Is it running?" in done.stderr) == (1, True)
