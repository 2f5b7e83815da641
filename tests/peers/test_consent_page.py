"""The consent page in Chromium, with `pkb call --server URL` waiting behind it."""

import re
import subprocess
import sys
from contextlib import contextmanager
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tests.pkb.web.messages import ERAS
from tests.pkb.web.serving import environment, serving, wait_for
from tests.pkb.web.signing_in import authorize, register

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def pkb(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as served:
        yield served


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


@contextmanager
def pkb_call(folder, *arguments):
    """Gives the process, and a function that waits for the nth address that it opens."""
    opened, opener = folder / "opened", folder / "opener.py"
    opened.touch()
    script = f"import sys; open({str(opened)!r}, 'a').write(sys.argv[1] + '\\n')"
    opener.write_text(script, encoding="utf-8")
    env = environment(folder, BROWSER=f'"{sys.executable}" "{opener}" %s')

    def address(number):
        return wait_for(lambda: opened.read_text(encoding="utf-8").split("\n")[number:-1])[0]

    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-m", "pkb", "call", *arguments]
    with subprocess.Popen(command, env=env, encoding="utf-8", **pipes) as process:
        try:
            yield process, address
        finally:
            process.kill()


def allow(page, passcode):
    page.get_by_label("Passcode").fill(passcode)
    page.get_by_role("button", name="Allow").click()


@pytest.mark.parametrize("era", ERAS)
def test_pkb_call_signs_in_steps_up_and_saves_an_export(pkb, page, tmp_path, era):
    export = ["export_notes", "folder=garden", "--save", tmp_path / "notes.zip"]
    with pkb_call(tmp_path, "--server", pkb.url, "--era", era, *export) as (process, address):
        page.goto(address(0))
        expect(page.get_by_role("heading")).to_have_text("Let pkb use your notes?")
        expect(page.get_by_role("checkbox")).to_have_count(2)
        allow(page, "A-GUESS")
        expect(page.get_by_role("alert")).to_contain_text("not the passcode")
        allow(page, pkb.passcode)
        expect(page.locator("body")).to_contain_text("close this tab")

        page.goto(address(1))
        expect(page.get_by_label("Download all your notes")).to_be_checked()
        allow(page, pkb.passcode)
        _, stderr = process.communicate(timeout=90)
    assert process.returncode == 0, stderr
    with ZipFile(tmp_path / "notes.zip") as archive:
        assert archive.read("garden/tiny.md") == (pkb.vault / "garden/tiny.md").read_bytes()


def test_denying_needs_no_passcode_and_ends_the_call(pkb, page, tmp_path):
    with pkb_call(tmp_path, "--server", pkb.url, "list_notes") as (process, address):
        page.goto(address(0))
        page.get_by_role("button", name="Deny").click()
        stdout, stderr = process.communicate(timeout=90)
    assert (process.returncode, stdout) == (1, "")
    assert re.search("denied|declined|refused", stderr)


def test_the_owner_can_grant_less_than_was_asked(pkb, page, tmp_path):
    write = ["write_note", "title=Unwanted", "body=x"]
    with pkb_call(tmp_path, "--server", pkb.url, *write) as (_, address):
        page.goto(address(0))
        page.get_by_label("Create, change").uncheck()
        allow(page, pkb.passcode)
        wait_for(lambda: pkb.events("refused")[-1]["reason"] == "This needs the scope notes:write.")
    assert pkb.events("consent")[-1]["scopes"] == ["notes:read"]
    assert not (pkb.vault / "Unwanted.md").exists()


def test_a_clients_name_stays_text(pkb, page):
    name = "<img src=x><b>{name} $content</b>"
    page.goto(authorize(pkb, register(pkb, client_name=name).json()["client_id"], "notes:read"))
    expect(page.get_by_role("heading")).to_have_text(f"Let {name} use your notes?")
    expect(page.locator("img, b")).to_have_count(0)


def test_the_page_cannot_be_framed(pkb, page):
    consent = authorize(pkb, register(pkb).json()["client_id"], "notes:read")
    page.goto(f"{pkb.base}/health")
    with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
        page.set_content(f'<iframe src="{consent}"></iframe>')
    expect(page.frame_locator("iframe").get_by_label("Passcode")).to_have_count(0)
