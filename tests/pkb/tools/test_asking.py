import anyio
import pytest
from mcp import Client, MCPError
from mcp.server.mcpserver import Context, MCPServer
from mcp.types import MISSING_REQUIRED_CLIENT_CAPABILITY, TextContent
from pydantic import BaseModel

from pkb import asking
from pkb.host.wire import HANDSHAKE, MODES, STATELESS, in_memory
from tests.pkb.tools.scripted import Host, error_of, text_of


class Form(BaseModel):
    title: str


def client_of(tool, era, host):
    server = MCPServer("asking", log_level=None)
    server.tool(name="tool")(tool)
    return Client(in_memory(server), mode=MODES[era], **host.callbacks)


async def test_each_question_is_asked_once_and_the_end_runs_once(era):
    host, runs = Host("T"), []

    @asking.resumable
    async def tool(ctx: Context) -> str:
        runs.append("top")
        first = await asking.sample(ctx, "same", system="rules", max_tokens=7)
        second = await asking.sample(ctx, "same")
        third = await asking.sample(ctx, "same")
        answer = await asking.elicit(ctx, first, Form)
        runs.append("end")
        return "".join([second, third, answer.data.title])

    async with client_of(tool, era, host) as client:
        assert await text_of(client, "tool") == " summary 2\n summary 3\nT"
    assert (host.requests[0].system_prompt, host.requests[0].max_tokens) == ("rules", 7)
    assert [form.message for form in host.forms] == [" summary 1\n"]
    assert runs == ["top"] * {HANDSHAKE: 1, STATELESS: 5}[era] + ["end"]


async def test_questions_asked_side_by_side_get_their_own_answers(era):
    host, answers = Host(), {}

    @asking.resumable
    async def tool(ctx: Context) -> str:
        async def ask(prompt):
            answers[prompt] = await asking.sample(ctx, prompt)

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(ask, "a")
            tasks.start_soon(ask, "b")
        return "done"

    async with client_of(tool, era, host) as client:
        await text_of(client, "tool")
    assert answers == {prompt: f" summary {n}\n" for n, prompt in enumerate(host.prompts, 1)}
    assert len(host.prompts) == 2


async def test_once_does_its_work_once_and_a_tool_may_call_a_tool(era):
    done = []

    async def work():
        done.append(1)
        return "costly"

    @asking.resumable
    async def inner(ctx: Context) -> str:
        return await asking.once(TextContent(text="key"), work) + await asking.sample(ctx, "p")

    @asking.resumable
    async def tool(ctx: Context) -> str:
        return await inner(ctx) + (await asking.elicit(ctx, "m", Form)).action

    async with client_of(tool, era, Host("decline")) as client:
        assert await text_of(client, "tool") == "costly summary 1\ndecline"
    assert done == [1]


async def test_a_missing_capability_is_named_and_no_question_is_sent(era):
    @asking.resumable
    async def tool(ctx: Context) -> str:
        return await asking.sample(ctx, "p")

    async with client_of(tool, era, Host(sampling=False)) as client:
        with pytest.raises(MCPError, match="does not support sampling") as refusal:
            await client.call_tool("tool", {})
    assert refusal.value.code == MISSING_REQUIRED_CLIENT_CAPABILITY


async def test_a_forgotten_decorator_is_named_in_the_log(caplog):
    async def tool(ctx: Context) -> str:
        return await asking.sample(ctx, "p")

    async with client_of(tool, STATELESS, Host()) as client:
        await error_of(client, "tool")
    assert "needs @resumable" in caplog.text
