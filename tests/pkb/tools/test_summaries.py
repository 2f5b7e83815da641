import functools

import pytest
from mcp import MCPError
from mcp.types import INVALID_PARAMS, ErrorData, ImageContent, TextContent
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader

from pkb.host.wire import HANDSHAKE
from pkb.tools import summaries
from pkb.tools.sampling import MAX_CHARACTERS
from tests.pkb.notes.folders import files_in
from tests.pkb.tools.scripted import Host, data_of, error_of, text_of

LONG = "x" * 80
TOO_SHORT = "\n\n(Note too short to summarize.)"


async def test_summarize_pays_only_for_a_body_of_80_characters(connect):
    host, front = Host(), f"---\nk: {LONG}\n---\n"
    notes = {"short": front + LONG[1:], "long": front + LONG, "crlf": "\ufeff" + "a\r\n" * 39}
    async with connect(notes, host) as client:
        assert await text_of(client, "summarize", note_id="short") == LONG[1:] + TOO_SHORT
        assert await text_of(client, "summarize", note_id="crlf") == "a\n" * 39 + TOO_SHORT
        assert await text_of(client, "summarize", note_id="long") == " summary 1\n"
    assert host.prompts == [f"Summarize this note.\n\n{LONG}"]


async def test_an_unknown_id_is_refused_before_anything_else(connect):
    async with connect({}) as client:
        for tool in "summarize", "summarize_and_save":
            with pytest.raises(MCPError, match="unknown note id: 'nope'") as refusal:
                await client.call_tool(tool, {"note_id": "nope"})
            assert refusal.value.code == INVALID_PARAMS


async def test_summarize_all_takes_five_notes_one_at_a_time_and_refuses_six(connect):
    host = Host()
    notes = {f"f/{n}": f"{LONG} word{n}" for n in range(1, 6)} | {"other": "#tag"}
    async with connect(notes, host) as client:
        with pytest.raises(MCPError, match=r"6 notes \(cap 5\)") as refusal:
            await client.call_tool("summarize_all", {})
        assert (refusal.value.code, host.prompts) == (INVALID_PARAMS, [])
        five = await data_of(client, "summarize_all", folder="f")
        assert five == {f"f/{n}": f" summary {n}\n" for n in range(1, 6)}
        assert await data_of(client, "summarize_all", tag="tag") == {"other": "#tag" + TOO_SHORT}
        assert await data_of(client, "summarize_all", query="word2") == {"f/2": " summary 6\n"}
    assert host.peak == 1


async def test_a_note_too_long_is_refused_before_any_sample_and_goes_by_section(connect):
    host = Host()
    notes = {"a": LONG, "huge": f"# One\n{LONG}\n# Two\n{'y' * MAX_CHARACTERS}"}
    async with connect(notes, host) as client:
        assert "`section`" in await error_of(client, "summarize_all")
        await text_of(client, "summarize", note_id="huge", section="One")
    assert host.prompts == [f"Summarize this note.\n\n# One\n{LONG}\n"]


async def test_summarize_and_save_pays_once_even_when_the_first_title_is_taken(connect, root):
    host = Host("a", "b")
    async with connect({"a": LONG}, host) as client:
        assert await text_of(client, "summarize_and_save", note_id="a") == "saved: b"
    assert len(host.prompts) == 1
    assert "summary 1" in host.forms[0].message
    assert "exists already" in host.forms[1].message
    assert files_in(root) == {"a.md": LONG.encode(), "b.md": b" summary 1\n"}


async def test_nothing_is_paid_for_a_summary_that_could_not_be_saved(connect):
    host = Host()
    async with connect({"a": LONG}, host) as client:
        with pytest.raises(MCPError, match=r"elicitation\. Pass the `title`"):
            await client.call_tool("summarize_and_save", {"note_id": "a"})
        assert "exists" in await error_of(client, "summarize_and_save", note_id="a", title="a")
        assert host.prompts == []
        assert await text_of(client, "summarize_and_save", note_id="a", title="b") == "saved: b"


@pytest.mark.parametrize(
    ("reply", "message"),
    [(ImageContent(data="AA==", mime_type="image/png"), "image"), (TextContent(text=" "), "empty")],
)
async def test_a_useless_reply_is_an_error_and_saves_nothing(connect, root, reply, message):
    async with connect({"a": LONG}, Host("b", reply=reply)) as client:
        assert message in await error_of(client, "summarize_and_save", note_id="a")
    assert list(files_in(root)) == ["a.md"]


async def test_a_refused_sample_is_final(connect, era):
    own = Host()
    host = Host(reply=ErrorData(code=-1, message="The user said no"))
    async with connect({"a": LONG}, host, model=functools.partial(own.sample, None)) as client:
        if era == HANDSHAKE:
            assert "The user said no" in await error_of(client, "summarize", note_id="a")
        else:  # The client never comes back to the server.
            with pytest.raises(MCPError, match="The user said no"):
                await client.call_tool("summarize", {"note_id": "a"})
    assert own.requests == []


async def test_without_sampling_the_server_s_model_is_called_once(connect, root):
    own, host = Host(), Host("a", "b", sampling=False)
    async with connect({"a": LONG}, host, model=functools.partial(own.sample, None)) as client:
        assert await text_of(client, "summarize_and_save", note_id="a") == "saved: b"
    assert len(own.prompts) == 1
    assert (root / "b.md").read_bytes() == b" summary 1\n"


async def test_a_failure_of_the_server_s_model_keeps_its_cause(connect):
    async def model(request):
        raise MCPError(-32009, "The key was refused.")

    async with connect({"a": LONG}, model=model) as client:
        assert "The key was refused." in await error_of(client, "summarize", note_id="a")


async def test_with_no_model_at_all_the_error_says_how_to_get_one(connect):
    async with connect({"a": LONG, "b": "hi"}) as client:
        with pytest.raises(MCPError, match="pkb serve --strategy"):
            await client.call_tool("summarize", {"note_id": "a"})
        assert await text_of(client, "summarize", note_id="b") == "hi" + TOO_SHORT


async def test_a_call_of_several_rounds_is_counted_once(connect, monkeypatch):
    reader = InMemoryMetricReader()
    meter = MeterProvider([reader], shutdown_on_exit=False).get_meter("test")
    for name in "short_circuits", "cap_refusals":
        monkeypatch.setattr(summaries, name, meter.create_counter(name))
    notes = {"f/a": "short", "f/b": LONG, "f/c": LONG, "d": "", "e": "", "g": ""}
    async with connect(notes, Host("cancel")) as client:
        await data_of(client, "summarize_all", folder="f")
        await text_of(client, "summarize_and_save", note_id="f/a")
        with pytest.raises(MCPError, match="cap"):
            await client.call_tool("summarize_all", {})
    metrics = reader.get_metrics_data().resource_metrics[0].scope_metrics[0].metrics
    counts = {metric.name: metric.data.data_points[0].value for metric in metrics}
    assert counts == {"short_circuits": 2, "cap_refusals": 1}


async def test_a_brief_is_grounded_in_the_resource_that_the_client_read(connect):
    host = Host()
    async with connect({"a": "Herons wade."}, host) as client:
        [listed] = (await client.list_resources()).resources
        [read] = (await client.read_resource(listed.uri)).contents
        about = {"uri": listed.uri, "name": listed.name, "mime_type": read.mime_type}
        brief = await data_of(client, "compose_resource_brief", content=read.text, **about)
        for content in "", "x" * MAX_CHARACTERS:
            await error_of(client, "compose_resource_brief", content=content, **about)
    [prompt] = host.prompts
    assert "Resource URI: note:///a\nName: a\nMIME type: text/markdown\nContent:\nHerons" in prompt
    assert brief == {
        "ok": True,
        "workflow": "resource_to_sampling",
        "resourceUri": "note:///a",
        "resourceName": "a",
        "mimeType": "text/markdown",
        "sampling": {"model": "scripted", "role": "assistant", "text": " summary 1\n"},
    }
