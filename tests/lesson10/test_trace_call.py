from mcp.types import INVALID_PARAMS

from grader.checking import accept, check, expect
from tests.lesson10.watching import call_by_hand, watch


def own_spans(seen, count):
    """All but the span that read_note makes for itself."""
    spans = [span for span in seen.spans if span["name"] != "read file"]
    names = [span["name"] for span in spans]
    expect(len(spans) == count, f"Expected {count} of your spans to end; they were {names}.")
    return spans


def failed(span):
    return span["status"]["status_code"] == "ERROR"


@check(
    "trace_call",
    "a tool call gets one server span, named for its tool; other requests get none",
    why="A trace viewer groups by name, and draws the edge between two services by kind.",
    read="Task 3: trace_call",
)
async def test_span(homework, made):
    notes = made.notes(1)
    async with watch(homework, notes, "spans") as (client, seen):
        await client.sdk.list_tools()
        await client.call("read_note", note_id=next(iter(notes)))
        await client.attempt("tag_note", note_id=made.id())
    for span, tool in zip(own_spans(seen, 2), ("read_note", "tag_note"), strict=True):
        name = f"tools/call {tool}"
        expect(span["name"] == name, f"The span should be named {name!r}, not {span['name']!r}.")
        expect(span["kind"] == "SpanKind.SERVER", f"The span's kind is {span['kind']}, not SERVER.")


@check(
    "trace_call",
    "a span that the tool starts is a child of the call's",
    why="The nesting is what shows where a slow call spent its time.",
    read="Traces",
)
async def test_current(homework, made):
    notes = made.notes(1)
    async with watch(homework, notes, "spans") as (client, seen):
        await client.call("read_note", note_id=next(iter(notes)))
    (call,) = own_spans(seen, 1)
    expect(
        [span["parent_id"] for span in seen.spans if span is not call]
        == [call["context"]["span_id"]],
        "The span 'read file' is not inside yours. Was yours the current span while the tool ran?",
    )


@check(
    "trace_call",
    "every round of a call joins the trace that the caller names",
    why="Then one picture shows the host's wait, your rounds and the model's time between them.",
    read="Traces",
)
async def test_joins(homework, made):
    trace_id, span_id = made.random.randbytes(16).hex(), made.random.randbytes(8).hex()
    notes, meta = made.notes(1), {"traceparent": f"00-{trace_id}-{span_id}-01"}
    async with watch(homework, notes, "spans", answers=[accept(tag=made.word())]) as (client, seen):
        await client.sdk.call_tool("tag_note", {"note_id": next(iter(notes))}, meta=meta)
    rounds = sum(frame["message"].get("method") == "tools/call" for frame in client.frames)
    for span in own_spans(seen, rounds):
        expect(
            (span["context"]["trace_id"], span["parent_id"]) == (f"0x{trace_id}", f"0x{span_id}"),
            f"The request's traceparent names the span {span_id}, but your span's parent is "
            f"{span['parent_id']}.",
        )
        expect(not failed(span), "A round that only asks a question was marked as an error.")


@check(
    "trace_call",
    "a traceparent that is not a string is passed over",
    why="`_meta` may hold any JSON, and telemetry must never be the reason that a call fails.",
    read="Traces",
)
async def test_odd_traceparent(homework, made):
    notes = made.notes(1)
    async with watch(homework, notes, "spans") as (client, seen):
        arguments = {"note_id": next(iter(notes))}
        await client.sdk.call_tool("read_note", arguments, meta={"traceparent": 7})
    own_spans(seen, 1)


@check(
    "trace_call",
    "a span has the status ERROR when its call fails, in either way, and only then",
    why="Failed traces are the ones that people search for, and that collectors keep.",
    read="Task 3: trace_call",
)
async def test_status(homework, made):
    notes = made.notes(1)
    async with watch(homework, notes, "spans") as (client, seen):
        await client.call("read_note", note_id=next(iter(notes)))
        await client.attempt("read_note", note_id=made.id())
        reply = await client.attempt("tag_note", note_id=made.id())
        await call_by_hand(client, arguments=7)
    expect(reply.code == INVALID_PARAMS, f"tag_note raised -32602, but the reply was {reply}.")
    good, tool_error, protocol_error, malformed = own_spans(seen, 4)
    expect(not failed(good), "The span of a call that succeeded is marked as an error.")
    expect(failed(tool_error), "The span of a tool error is not marked as an error.")
    expect(failed(protocol_error), "The span of an MCPError is not marked as an error.")
    expect(
        failed(malformed),
        "The span of a malformed request is not marked as an error.",
        why="Not every protocol error is raised as an MCPError.",
    )


@check(
    "trace_call",
    "no note's text or id, and no made-up tool name, is in a span",
    why="Spans go to another company's servers. By default they carry each exception's message.",
    read="What must stay out",
)
async def test_private(homework, made):
    note_id, text, missing, name = made.id(), made.text(), made.id(), made.id()
    async with watch(homework, {note_id: text}, "spans") as (client, seen):
        await client.call("read_note", note_id=note_id)
        for tool in ("read_note", "tag_note", name):
            await client.attempt(tool, note_id=missing)
    seen.expect_no(
        note_id=note_id, text_of_the_note=text, id_from_an_error=missing, name_of_no_tool=name
    )
