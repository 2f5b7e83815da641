import io
import os
import tracemalloc
from types import SimpleNamespace
from zipfile import ZipFile

import anyio
import pytest

from pkb.notes.folder import Folder
from pkb.web import export
from tests.pkb.web.messages import ERAS, bearer, connect
from tests.pkb.web.serving import wait_for

AWKWARD = {
    "awkward/windows.md": b"\xef\xbb\xbf---\r\ntags: [rare]\r\n---\r\nLine\r\n",
    "awkward/日本語 & 100%.md": "ノート #rare".encode(),
    "awkward/deep/er/empty.md": b"",
    "awkward/latin.md": b"caf\xe9",
    "awkward/Shouting.MD": b"LOUD",
}


@pytest.fixture(scope="module")
def awkward(pkb, token):
    for name, content in {**AWKWARD, "awkward/.hidden/secret.md": b"no"}.items():
        (pkb.vault / name).parent.mkdir(parents=True, exist_ok=True)
        (pkb.vault / name).write_bytes(content)
    os.utime(pkb.vault / "awkward/latin.md", (0, 0))  # Before any date that a zip can hold.

    def found():
        result = pkb.call("export_notes", token, folder="awkward").json()["result"]
        return result.get("structuredContent", {}).get("notes", 0) >= len(AWKWARD)

    wait_for(found)


def link_to(pkb, token, **choice):
    return pkb.call("export_notes", token, **choice).json()["result"]["structuredContent"]["url"]


def unpack(pkb, token, link):
    download = pkb.http.get(link, headers=bearer(token)).raise_for_status()
    with ZipFile(io.BytesIO(download.content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("era", ERAS)
async def test_the_zip_unpacks_to_the_same_bytes(pkb, token, awkward, era):
    progress = []

    async def note(done, total, message):
        progress.append((done, total))

    async with connect(pkb.url, era, token) as client:
        result = await client.call_tool(
            "export_notes", {"folder": "awkward"}, progress_callback=note
        )
    assert unpack(pkb, token, result.content[1].uri) == AWKWARD
    assert progress[-1] == (len(AWKWARD), len(AWKWARD))
    assert len(result.model_dump_json()) < 1500


def test_notes_are_chosen_by_tag_or_all_together(pkb, token, awkward):
    tagged = unpack(pkb, token, link_to(pkb, token, tag="rare"))
    assert set(tagged) == set(list(AWKWARD)[:2])
    assert {*AWKWARD, "garden/tiny.md"} <= set(unpack(pkb, token, link_to(pkb, token)))


@pytest.mark.parametrize("choice", [{"tag": "nowhere"}, {"folder": ".."}, {"folder": ".obsidian"}])
def test_an_empty_choice_is_an_error(pkb, token, choice):
    assert pkb.call("export_notes", token, **choice).json()["result"]["isError"]


@pytest.mark.skipif(os.name == "nt", reason="Making a link needs a privilege on Windows.")
def test_a_link_out_of_the_vault_is_named_and_left_out(pkb, token, tmp_path):
    (tmp_path / "outside.md").write_bytes(b"Not a note.")
    (pkb.vault / "linked").mkdir()
    (pkb.vault / "linked" / "door.md").symlink_to(tmp_path / "outside.md")
    made = wait_for(
        lambda: (
            pkb.call("export_notes", token, folder="linked")
            .json()["result"]
            .get("structuredContent")
        )
    )
    assert (made["notes"], made["first_skipped"]) == (0, ["linked/door.md"])
    assert unpack(pkb, token, made["url"]) == {}


def test_the_link_needs_the_export_scope(pkb, token):
    link = link_to(pkb, token)
    for held, status in [(None, 401), (pkb.token("notes:read notes:write"), 403)]:
        reply = pkb.http.get(link, headers=bearer(held))
        assert reply.status_code == status
        assert "notes:export" in reply.headers["www-authenticate"]
    assert unpack(pkb, pkb.token("notes:export"), link)


@pytest.mark.parametrize("name", ["passcode", "metrics.db", "..%2Fgrants", "0.zip"])
def test_nothing_but_an_export_can_be_downloaded(pkb, token, name):
    assert pkb.http.get(f"{pkb.base}/exports/{name}", headers=bearer(token)).status_code == 404


def test_only_the_newest_exports_are_kept(pkb, token):
    links = [link_to(pkb, token, folder="garden") for _ in range(export.KEEP_ZIPS + 1)]
    statuses = [pkb.http.get(link, headers=bearer(token)).status_code for link in links]
    assert sorted(statuses) == [200] * export.KEEP_ZIPS + [404]
    assert statuses[-1] == 200


def test_an_export_expires(pkb, token):
    link = link_to(pkb, token)
    (path,) = pkb.vault.parent.rglob(link.rpartition("/")[2])
    os.utime(path, (0, 0))
    assert pkb.http.get(link, headers=bearer(token)).status_code == 404


class Progress:
    """Stands in for the tool's context. It can cancel the export at the first report."""

    def __init__(self, scope=None):
        self.scope, self.reports = scope, []

    async def report_progress(self, done, total, message=None):
        self.reports.append(done)
        if self.scope:
            self.scope.cancel()


@pytest.fixture
def large(tmp_path, monkeypatch):
    """Four batches of notes, 8 MB in all, that do not compress. Then a place for the zip."""
    monkeypatch.setattr(export, "BATCH", 10)
    (tmp_path / "vault").mkdir()
    (tmp_path / "out").mkdir()
    files = [f"{number}.md" for number in range(40)]
    for file in files:
        (tmp_path / "vault" / file).write_bytes(os.urandom(200_000))
    return tmp_path / "out" / "notes.zip", Folder(tmp_path / "vault"), files


async def test_an_export_is_never_held_in_memory(large):
    path, folder, files = large
    tracemalloc.start()
    try:
        skipped = await export.write_zip(path, folder, [*files, "vanished"], progress := Progress())
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 3
    assert (skipped, progress.reports) == (["vanished"], [10, 20, 30, 40, 41])


async def test_waiting_for_the_index_is_progress_too():
    class Index:
        steps = iter([(0, 0), (250, 1000), (250, 1000), (750, 1000), None])
        progress = property(lambda self: next(self.steps))

    await export.wait_for_index(SimpleNamespace(index=Index()), progress := Progress())
    assert progress.reports == [0.25, 0.75]


async def test_a_cancelled_export_stops_and_leaves_no_file(large):
    path, folder, files = large
    with anyio.CancelScope() as scope:
        await export.write_zip(path, folder, files, progress := Progress(scope))
    assert progress.reports == [10]
    assert not list(path.parent.iterdir())
