from math import isclose

import anyio
from mcp.types import INVALID_PARAMS

from grader.checking import accept, check, expect
from tests.lesson10.watching import call_by_hand, watch


def expect_outcomes(seen, wanted, described):
    found = [line.get("outcome") for line in seen.calls]
    expect(found == wanted, f"{described}: expected the outcomes {wanted}; the log has {found}.")


def expect_series(seen, name, wanted, value="value"):
    found = seen.series(name, value)
    expect(found == wanted, f"The {value} of {name} should be {wanted}; it is {found}.")


@check(
    "report_call",
    "a tool call is logged with its request id, tool and outcome; other requests are not",
    why="The line says which tool ran and how it ended, and its id ties it to the host's log.",
    read="Task 2: report_call",
)
async def test_line(homework, made):
    note_id, text = made.id(), made.text()
    async with watch(homework, {note_id: text}) as (client, seen):
        for _ in range(made.random.randint(1, 3)):
            await client.sdk.list_tools()
        reply = await client.call("read_note", note_id=note_id)
    expect(reply.text == text, f"read_note should still return the note; the reply was {reply}.")
    expect(
        len(seen.calls) == 1,
        f"One tool call, among other requests, gave {len(seen.calls)} 'call' lines; expected 1.",
        why="A call is over unless its result asks for input. A result may have no resultType.",
    )
    sent = next(f["message"] for f in client.frames if f["message"].get("method") == "tools/call")
    for key, value in {"request_id": sent["id"], "tool": "read_note", "outcome": "ok"}.items():
        expect(
            seen.calls[0].get(key) == value, f"Expected {key} to be {value!r} in {seen.calls[0]}."
        )


@check(
    "report_call",
    "both kinds of error are logged and counted, and still reach the client",
    why="A tool error is returned. A protocol error is raised, and not always as an MCPError.",
    read="Middleware",
)
async def test_errors(homework, made):
    async with watch(homework, {}, "metrics") as (client, seen):
        for _ in range(2):
            await client.attempt("read_note", note_id=made.id())
        reply = await client.attempt("tag_note", note_id=made.id())
        await call_by_hand(client, arguments=7)
    expect(reply.code == INVALID_PARAMS, f"tag_note raised -32602, but the reply was {reply}.")
    wanted = ["tool_error", "tool_error", "protocol_error", "protocol_error"]
    expect_outcomes(seen, wanted, "Two ToolErrors, then an MCPError, then a malformed request")
    counts = {
        "outcome=tool_error tool=read_note": 2,
        "outcome=protocol_error tool=tag_note": 1,
        "outcome=protocol_error tool=read_note": 1,
    }
    expect_series(seen, "pkb.calls", counts)


@check(
    "report_call",
    "the duration is logged in milliseconds, and recorded in seconds",
    why="Dashboards trust the unit that a metric declares, and this one declares seconds.",
    read="Task 2: report_call",
)
async def test_duration(homework, made):
    note_id, delay = made.id(), made.random.randint(9, 15) / 4
    async with watch(homework, {note_id: made.text()}, "metrics", delay=delay) as (client, seen):
        await client.call("read_note", note_id=note_id)
    found = seen.calls[0].get("duration_ms")
    expect(
        isinstance(found, int | float) and isclose(found, delay * 1000),
        f"By `clock`, the call took {delay} seconds, but its duration_ms is {found!r}.",
    )
    expect_series(seen, "pkb.call.duration", {"tool=read_note": delay}, "sum")


@check(
    "report_call",
    "a call of several rounds is reported once",
    why="Otherwise your traffic seems to triple on the day that a host moves to the newer era.",
    read="A round is not a call",
)
async def test_rounds(homework, made):
    notes, answers = made.notes(1), [accept(tag=made.word())]
    async with watch(homework, notes, "metrics", answers=answers) as (client, seen):
        await client.call("tag_note", note_id=next(iter(notes)))
    expect_outcomes(seen, ["ok"], "One call that asks two questions")
    expect_series(seen, "pkb.calls", {"outcome=ok tool=tag_note": 1})
    expect_series(seen, "pkb.call.duration", {"tool=tag_note": 1}, "count")


@check(
    "report_call",
    "a cancelled call is reported as cancelled",
    why="Calls that people give up on are your slowest. A cancellation is not an Exception.",
    read="Middleware",
)
async def test_cancelled(homework, made):
    patience = anyio.CancelScope()

    async def give_up():
        patience.cancel()

    async with watch(homework, {}, on_hold=give_up) as (client, seen):
        with patience:
            await client.attempt("hold")
        await homework.settle()
    expect_outcomes(seen, ["cancelled"], "The client gave up on a slow tool")
    expect(
        "tools/call" in seen.cancelled,
        "Your middleware caught the cancellation, and did not raise it again.",
        why="The code around yours then takes the call for one that ended by itself.",
    )


@check(
    "report_call",
    "no note's text or id, and no made-up tool name, is in the log or the metrics",
    why="Logs are copied, kept and read by people who may not read the notes.",
    read="What must stay out",
)
async def test_private(homework, made):
    note_id, text, missing, name = made.id(), made.text(), made.id(), made.id()
    async with watch(homework, {note_id: text}, "metrics") as (client, seen):
        await client.call("read_note", note_id=note_id)
        for tool in ("read_note", "tag_note", name):
            await client.attempt(tool, note_id=missing)
    seen.expect_no(
        note_id=note_id, text_of_the_note=text, id_from_an_error=missing, name_of_no_tool=name
    )
    tools = [line.get("tool") for line in seen.calls]
    expect(tools[3:] == ["unknown"], f"The last call named no real tool; the log has {tools}.")
