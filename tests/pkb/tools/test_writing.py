import threading

import anyio
import pytest
from mcp import MCPError

from pkb.notes import writer
from tests.pkb.notes.folders import files_in, fill
from tests.pkb.tools.scripted import Host, data_of, error_of, eventually, text_of


async def test_write_note_asks_for_a_title_only_when_it_has_none(connect, root):
    host = Host("Asked for")
    async with connect({}, host) as client:
        assert await text_of(client, "write_note", body="1", title="Given") == "saved: Given"
        assert await text_of(client, "write_note", body="2") == "saved: Asked for"
        assert "cannot be a title" in await error_of(client, "write_note", body="3", title="")
    [form] = host.forms
    assert {k: v["type"] for k, v in form.requested_schema["properties"].items()} == {
        "title": "string"
    }
    assert files_in(root) == {"Given.md": b"1", "Asked for.md": b"2"}


async def test_nothing_is_written_without_a_good_answer(connect, root):
    host = Host("decline", "cancel", {"title": 5}, {}, "../x", "a", "a", "a")
    async with connect({"a": "old"}, host) as client:
        for _ in range(2):
            assert await text_of(client, "write_note", body="b") == "write cancelled by user"
        for message in "does not fit", "does not fit", "cannot be a title", "append_note":
            assert message in await error_of(client, "write_note", body="b")
    assert host.answers == []
    assert files_in(root.parent) == {"notes/a.md": b"old"}


async def test_without_forms_the_error_names_the_argument(connect):
    async with connect({}) as client:
        with pytest.raises(MCPError, match="`title`"):
            await client.call_tool("write_note", {"body": "b"})


async def test_every_change_and_its_undo(connect, root):
    async with connect({"a": "one", "b": "[[a]]"}) as client:
        before = files_in(root)
        appended = await data_of(client, "append_note", note_id="a", text="two")
        version = appended["version"]
        await data_of(client, "edit_note", note_id="a", find="one", replace="1", version=version)
        await data_of(client, "set_properties", note_id="a", properties={"zip": "01234"})
        moved = await data_of(client, "move_note", note_id="a", to="sub/c")
        assert moved == {"id": "sub/c", "relinked_notes": 1, "skipped": []}
        assert (root / "sub/c.md").read_bytes() == b'---\nzip: "01234"\n---\n1\ntwo\n'
        assert await text_of(client, "delete_note", note_id="b") == "deleted: b"
        undone = [await text_of(client, "undo") for _ in range(5)]
    assert undone[:2] == ["undone: delete b", "undone: move a"]
    assert files_in(root) == before


async def test_a_write_from_a_stale_read_is_a_conflict(connect, root):
    async with connect({"a": "one"}) as client:
        version = (await data_of(client, "read_note", note_id="a"))["version"]
        fill(root, {"a": "one, edited"})
        change = {"note_id": "a", "find": "one", "replace": "1", "version": version}
        assert "Conflict" in await error_of(client, "edit_note", **change)
    assert files_in(root) == {"a.md": b"one, edited"}


async def test_read_only_removes_exactly_the_tools_that_say_they_write(connect):
    async with connect({}) as client:
        every = (await client.list_tools()).tools
    async with connect({}, read_only=True) as client:
        kept = {tool.name for tool in (await client.list_tools()).tools}
    assert kept == {tool.name for tool in every if tool.annotations.read_only_hint}
    assert {tool.name for tool in every} - kept == {
        *("write_note", "append_note", "edit_note", "set_properties"),
        *("move_note", "delete_note", "undo", "summarize_and_save"),
    }


async def test_a_move_finishes_when_its_call_is_cancelled_and_the_server_stops(
    connect, root, monkeypatch
):
    begun, go_on, write_draft = threading.Event(), threading.Event(), writer._write_draft

    def held_up(*args, **kwargs):
        begun.set()
        go_on.wait(60)
        write_draft(*args, **kwargs)

    monkeypatch.setattr(writer, "_write_draft", held_up)
    async with connect({"a": "", "b": "[[a]]"}) as client, anyio.create_task_group() as calls:
        calls.start_soon(client.call_tool, "move_note", {"note_id": "a", "to": "c"})
        await eventually(begun.is_set)
        calls.cancel_scope.cancel()
        threading.Timer(0.2, go_on.set).start()
    assert files_in(root) == {"c.md": b"", "b.md": b"[[c]]"}
