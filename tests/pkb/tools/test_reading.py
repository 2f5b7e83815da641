import threading

import anyio

from pkb.notes import index
from tests.pkb.tools.scripted import data_of, error_of, eventually, text_of


async def test_the_tool_list_is_small_and_every_tool_is_described(connect):
    async with connect({}) as client:
        listed = await client.list_tools()
    assert len(listed.model_dump_json(by_alias=True, exclude_none=True)) < 16_000
    for tool in listed.tools:
        assert all([tool.description, tool.output_schema, tool.annotations]), tool.name


async def test_a_default_search_reply_is_under_3_kb(connect):
    text = f"---\ntitle: {'标题' * 200}\n---\n" + ('笔记 "' + "x" * 500 + '" ') * 50
    async with connect({f"{'folder/' * 15}note {n}": text for n in range(12)}) as client:
        reply = await text_of(client, "search_notes", query="笔记")
    assert reply.count('"id"') == 10
    assert len(reply.encode()) < 3000


async def test_search_takes_filters_as_json_has_them(connect):
    notes = {"a": "---\ndone: true\nyear: 2026\n---\nheron", "b": "heron", "bad": b"\xff"}
    async with connect(notes) as client:
        filters = {"properties": {"done": True, "year": 2026}, "modified_after": "2020-01-01"}
        found = await data_of(client, "search_notes", query="heron", **filters)
        assert "modified_after" in await error_of(
            client, "search_notes", query="", modified_after="x"
        )
    assert ([hit["id"] for hit in found["hits"]], found["skipped_files"]) == (["a"], 1)


async def test_list_notes_pages_and_names_what_it_skipped(connect):
    async with connect({"a": "", "b": "", "c": "", "d": "", "bad": b"\xff"}) as client:
        first = await data_of(client, "list_notes", limit=2)
        await text_of(client, "delete_note", note_id="a")
        last = await data_of(client, "list_notes", limit=2, cursor=first["next_cursor"])
    assert (first["notes"], first["total"]) == (["a", "b"], 4)
    assert (last["notes"], last["next_cursor"]) == (["c", "d"], None)
    assert first["skipped"][0].startswith("bad.md is not UTF-8")


async def test_reading_a_note_its_parts_its_tags_and_its_links(connect):
    text = "---\ndate: 2026-03-16\n---\n# A\n#x #y [[b]] [[gone]]\n## B\ntwo\n"
    async with connect({"note": text, "b": "#y [[note]]"}) as client:
        parts = [{}, {"section": "B"}, {"outline": True}]
        read = [(await data_of(client, "read_note", note_id="note", **p))["text"] for p in parts]
        assert read == [text, "## B\ntwo\n", "# A\n## B\n"]
        assert "Did you mean 'note'?" in await error_of(client, "read_note", note_id="notes")
        assert await data_of(client, "list_tags", limit=1) == {"tags": {"y": 2}, "total": 2}
        links = await data_of(client, "note_links", note_id="note")
    assert links == {
        "outgoing": ["b"],
        "backlinks": ["b"],
        "broken": ["gone"],
        "total_backlinks": 1,
    }


async def test_while_indexing_a_search_waits_with_progress_and_other_calls_do_not(
    connect, monkeypatch
):
    go_on, entry_for, progress, found = threading.Event(), index.entry_for, [], []

    def held_up(note):
        go_on.wait(60)
        return entry_for(note)

    async def on_progress(done, total, message):
        progress.append((done, total))

    async def search():
        result = await client.call_tool(
            "search_notes", {"query": "heron"}, progress_callback=on_progress
        )
        found.extend(hit["id"] for hit in result.structured_content["hits"])

    monkeypatch.setattr(index, "BATCH", 1)
    monkeypatch.setattr(index, "entry_for", held_up)
    async with connect({"a": "heron", "b": "heron"}) as client, anyio.create_task_group() as calls:
        calls.start_soon(search)
        await eventually(lambda: progress)
        assert (await data_of(client, "read_note", note_id="a"))["text"] == "heron"
        assert await text_of(client, "write_note", title="c", body="heron") == "saved: c"
        assert (progress, found) == ([(0, 2)], [])
        go_on.set()
    assert sorted(found) == ["a", "b", "c"]
