import anyio
import pytest
from mcp import MCPError, types

from pkb.host.wire import HANDSHAKE, STATELESS
from pkb.tools import resources
from tests.pkb.notes.folders import fill
from tests.pkb.tools.scripted import eventually


async def test_every_listed_resource_can_be_read(connect, monkeypatch):
    monkeypatch.setattr(resources, "PAGE_SIZE", 2)
    notes = {name: f"text of {name}" for name in ["a b", "C# 100%", "x/y/笔记", "v1..2", "%20"]}
    async with connect(notes) as client:
        pages = [await client.list_resources()]
        while pages[-1].next_cursor:
            pages.append(await client.list_resources(cursor=pages[-1].next_cursor))
        listed = [each for page in pages for each in page.resources]
        read = {
            each.name: (await client.read_resource(each.uri)).contents[0].text for each in listed
        }
        with pytest.raises(MCPError, match="cursor"):
            await client.list_resources(cursor="made up")
    assert (len(pages), len(listed), read) == (3, 5, notes)


async def test_a_resource_outside_the_notes_is_not_found(connect, root):
    fill(root.parent, {"secret": "x"})
    async with connect({".git/x": "x"}) as client:
        for path in "nope", "../secret", "%2E%2E%2Fsecret", ".git/x":
            with pytest.raises(MCPError) as refusal:
                await client.read_resource(f"note:///{path}")
            assert refusal.value.code == types.INVALID_PARAMS


async def test_ids_are_completed(connect):
    async with connect({"a/Plan": "", "plans": "", "other": ""}) as client:
        [template] = (await client.list_resource_templates()).resource_templates
        for ref in (
            types.ResourceTemplateReference(uri=template.uri_template),
            types.PromptReference(name="review_note"),
        ):
            result = await client.complete(ref, {"name": "note_id", "value": "pla"})
            assert result.completion.values == ["plans", "a/Plan"]


async def test_prompts(connect):
    async def text(name, **arguments):
        return (await client.get_prompt(name, arguments)).messages[0].content.text

    async with connect({"a": "Herons wade."}) as client:
        assert (await text("review_note", note_id="a")).endswith("Herons wade.")
        assert (await text("ask_notes", question="Who wades?")).endswith("Who wades?")
        assert "[[a]]: Herons wade." in await text("weekly_review")
        with pytest.raises(MCPError, match="unknown note id"):
            await text("review_note", note_id="nope")


@pytest.mark.parametrize("era", [STATELESS])
async def test_a_listener_hears_of_changes(connect, root):
    async with connect({"a b": ""}) as client:
        await client.list_resources()
        wanted = {"resources_list_changed": True, "resource_subscriptions": ["note:///a%20b"]}
        async with client.listen(**wanted) as events:
            fill(root, {"a b": "edited", "new": ""})
            heard = set()
            with anyio.fail_after(60):
                while len(heard) < 2:
                    heard.add(type(await anext(events)).__name__)
    assert heard == {"ResourceUpdated", "ResourcesListChanged"}


@pytest.mark.parametrize("era", [HANDSHAKE])
@pytest.mark.filterwarnings("ignore::mcp.shared.exceptions.MCPDeprecationWarning")
async def test_a_subscriber_hears_of_changes(connect, root):
    heard = []

    async def hear(message):
        heard.append(getattr(message.params, "uri", "list"))

    async with connect({"a": "", "b": ""}, message_handler=hear) as client:
        assert client.server_capabilities.resources.subscribe
        await client.list_resources()
        for uri in "note:///a", "note:///b":
            await client.subscribe_resource(uri)
        await client.unsubscribe_resource("note:///a")
        fill(root, {"a": "edited", "b": "edited"})
        await eventually(lambda: "note:///b" in heard)
        assert set(heard) == {"note:///b"}
        fill(root, {"new": ""})
        await eventually(lambda: "list" in heard)
