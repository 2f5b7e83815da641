import pytest
from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

from pkb.host.conversation import LONGEST_RESULT, Conversation
from pkb.host.dialogue import talk
from pkb.host.errors import HostError
from tests.pkb.host import demanding_server
from tests.pkb.host.person import Person, connect
from tests.pkb.models.provider import completion, tool_call


def shelf(books):
    mcp = MCPServer("shelf", instructions="Books are kept by title.", log_level=None)

    @mcp.tool(name="shelf.read", annotations=ToolAnnotations(read_only_hint=True))
    def read(title: str) -> str:
        return books[title]

    @mcp.tool(annotations=ToolAnnotations(destructive_hint=False))
    def add(title: str) -> str:
        return books.setdefault(title, "new")

    @mcp.tool()
    def burn(title: str) -> str:
        return books.pop(title)

    return mcp


def last_told(provider):
    return provider.bodies[-1]["messages"][-1]["content"]


async def say(provider, server, person, era=None, **options):
    async with connect(server, person, era, provider.router("local")) as connection:
        await Conversation(connection, **{"max_steps": 5, **options}).reply_to("Go.")


async def test_the_model_uses_harmless_tools_unasked(provider, era, capsys):
    books = {"Emma": "A novel."}
    provider.replies = [
        tool_call("add", title="Ulysses"),
        tool_call("shelf_read", title="Emma"),
        completion("It is a novel.\x1b[2J"),
    ]
    await say(provider, shelf(books), Person(), era)
    assert (last_told(provider), list(books)) == ("A novel.", ["Emma", "Ulysses"])
    assert "kept by title" in provider.bodies[0]["messages"][0]["content"]
    assert capsys.readouterr().out == "It is a novel.\\u001b[2J\n"


@pytest.mark.parametrize(
    ("lines", "present", "allowed", "told"),
    [
        (["y"], True, [], "A novel."),
        (["n"], True, [], "declined"),
        ([], True, ["add"], "declined"),
        (["y"], False, [], "--allow burn"),
        ([], False, ["burn"], "A novel."),
    ],
)
async def test_a_destructive_tool_needs_a_yes(provider, era, lines, present, allowed, told):
    books = {"Emma": "A novel."}
    provider.replies = [tool_call("burn", title="Emma")]
    await say(provider, shelf(books), Person(*lines, present=present), era, allowed=allowed)
    assert told in last_told(provider)
    assert bool(books) is (told != "A novel.")


async def test_the_steps_are_bounded(provider):
    provider.replies = [tool_call("add", title="Emma")] * 9
    with pytest.raises(HostError, match="--max-steps"):
        await say(provider, shelf({}), Person(), max_steps=3)
    assert len(provider.bodies) == 3


@pytest.mark.parametrize("call", [tool_call("invented"), tool_call("shelf_read", title="Lost")])
async def test_the_model_is_told_of_a_failed_call(provider, call):
    provider.replies = [call]
    await say(provider, shelf({}), Person())
    assert last_told(provider).startswith("Error: ")


async def test_a_huge_result_is_cut_and_says_so(provider):
    provider.replies = [tool_call("shelf_read", title="Proust")]
    await say(provider, shelf({"Proust": "x" * (LONGEST_RESULT + 5000)}), Person())
    assert last_told(provider).endswith("[Cut here: 5,000 more characters. Ask for less.]")


async def test_a_chat_remembers_outlives_a_failure_and_can_start_afresh(provider, capsys):
    provider.replies = [completion("One."), (500, {"error": "Down"})]
    person = Person("first", "lost", "", "second", "/new", "third", "/quit", "unread")
    async with connect(shelf({}), person, router=provider.router("local")) as connection:
        await talk(Conversation(connection, max_steps=5), person)
    heard = [[turn["content"] for turn in body["messages"][1:]] for body in provider.bodies]
    assert heard[2:] == [["first", "One.", "second"], ["third"]]
    assert "HTTP 500" in capsys.readouterr().err


async def test_each_message_renews_the_servers_budget(provider, era):
    provider.replies = [tool_call("poems", hints=["a"]), completion("Poem"), completion()] * 2
    server, router = demanding_server.build(), provider.router("local")
    async with connect(server, Person(), era, router, calls=1) as connection:
        conversation = Conversation(connection, max_steps=5, allowed=["poems"])
        for _ in range(2):
            await conversation.reply_to("A poem, please.")
            assert last_told(provider) == "Poem"
