import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tests.pkb.web.messages import open_session, request_for, tool_call
from tests.pkb.web.serving import serving, wait_for
from tests.pkb.web.signing_in import refresh, sign_in

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows has no gentle terminate.")

# Makes `write_note` wait, once begun, until the test lets it go.
SLOW_DISK = """
import os, pathlib, time
from pkb.notes.vault import Vault
create, gate = Vault.create, pathlib.Path(os.environ["GATE"])
def slowly(self, title, *args, **kwargs):
    (gate / title).touch()
    while not (gate / "open").exists():
        time.sleep(0.02)
    return create(self, title, *args, **kwargs)
Vault.create = slowly
"""


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_stop_closes_idle_streams_and_finishes_writes(tmp_path, workers):
    (tmp_path / "sitecustomize.py").write_text(SLOW_DISK, encoding="utf-8")
    slow = {"PYTHONPATH": str(tmp_path), "GATE": str(tmp_path)}
    with serving(tmp_path, "--workers", workers, **slow) as pkb, ThreadPoolExecutor() as pool:
        token = pkb.token()
        session = open_session(pkb.http, pkb.url, token)
        asked = {"notifications": {"resourcesListChanged": True}}
        body, headers = request_for("subscriptions/listen", asked, token)
        old = tool_call("write_note", title="old", body="Kept.")
        children = psutil.Process(pkb.process.pid).children()
        try:
            with (
                pkb.http.stream("GET", pkb.url, headers=session) as idle_old,
                pkb.http.stream("POST", pkb.url, json=body, headers=headers) as idle_new,
            ):
                writes = {
                    "old": pool.submit(pkb.http.post, pkb.url, json=old, headers=session),
                    "new": pool.submit(pkb.call, "write_note", token, title="new", body="Kept."),
                }
                wait_for(lambda: all((tmp_path / title).exists() for title in writes))
                pkb.process.terminate()
                for stream in (idle_old, idle_new):
                    stream.raise_for_status().read()  # It returns when the shutdown ends it.
        finally:
            (tmp_path / "open").touch()
        for title, write in writes.items():
            assert f"saved: {title}" in write.result().text
            assert "Kept." in (pkb.vault / f"{title}.md").read_text(encoding="utf-8")
        assert pkb.process.wait(60) == 0
    wait_for(lambda: all(has_ended(child) for child in children))
    assert not Path(pkb.events("listening")[0]["passcode_file"]).parent.exists()
    assert pkb.events("log") == []


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_client_stays_signed_in_across_a_restart(tmp_path):
    with serving(tmp_path) as pkb:
        tokens, passcode = sign_in(pkb, "notes:read"), pkb.passcode
    with serving(tmp_path, port=pkb.base.rpartition(":")[2]) as pkb:
        assert pkb.passcode != passcode
        assert pkb.send("resources/list", token=tokens["access_token"]).status_code == 401
        renewed = refresh(pkb, tokens["client_id"], tokens["refresh_token"]).json()
        assert pkb.send("resources/list", token=renewed["access_token"]).status_code == 200
