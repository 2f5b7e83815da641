import logging
from contextlib import suppress
from datetime import datetime, timedelta

from grader.checking import check, expect
from tests.lesson10 import drivers
from tests.lesson10.watching import Seen, take_stderr, watch


async def logged(homework, levelno=logging.INFO, **attributes):
    await homework.run(drivers.log_record, levelno=levelno, **attributes)
    seen = Seen(take_stderr(homework))
    expect(len(seen.lines) == 1, f"One record became {len(seen.lines)} lines on stderr.")
    return seen


def expect_fields(line, **wanted):
    for key, value in wanted.items():
        expect(line.get(key) == value, f"Expected {key!r} to be {value!r} in the line {line}.")


@check(
    "json_lines",
    "a record becomes one line of JSON with its level, logger, message and fields",
    why="A program can filter and add up named fields. It can only search a sentence.",
    read="Task 1: json_lines",
)
async def test_one_line(homework, made):
    name, message = made.word(), f'{made.word()} "{made.word()}"\n{made.word()}'
    fields = {made.word(): made.random.randint(1, 99), made.word(): made.word()}
    seen = await logged(homework, name=name, msg=message, fields=fields)
    expect_fields(seen.lines[0], level="info", logger=name, message=message, **fields)
    seen = await logged(homework, logging.WARNING, name=name, msg=message)
    expect_fields(seen.lines[0], level="warning")
    expect("exception" not in seen.lines[0], "A record with no exception got an 'exception' field.")


@check(
    "json_lines",
    "the time is the record's own, in ISO 8601 and UTC",
    why="Lines from several machines can be put in order only if they agree on the zone.",
    read="Task 1: json_lines",
)
async def test_time(homework, made):
    created = made.random.randint(1_700_000_000, 1_750_000_000)
    found = (await logged(homework, msg=made.word(), created=created)).lines[0].get("time")
    time = None
    with suppress(TypeError, ValueError):
        time = datetime.fromisoformat(found)
    expect(time, f"The time should be a string in ISO 8601; it is {found!r}.")
    expect(time.utcoffset() == timedelta(0), f"The time {found!r} does not say that it is UTC.")
    expect(time.timestamp() == created, f"The time {found!r} is not when the record was made.")


@check(
    "json_lines",
    "a message keeps its blanks, so the SDK's own lines name no note",
    why="The SDK logs the text of each tool error, and a helpful error names the note.",
    read="What must stay out",
)
async def test_blanks(homework, made):
    note_id = made.id()
    async with watch(homework, {}, "sdk_log") as (client, seen):
        await client.attempt("read_note", note_id=note_id)
    seen.expect_no(note_id=note_id)
    messages = [line.get("message") for line in seen.lines]
    expect(
        "Tool %r failed: %r" in messages,
        f"Expected the SDK's message 'Tool %r failed: %r' as it is; the messages were {messages}.",
    )


@check(
    "json_lines",
    "a crash is logged by the class of its root cause, without its text",
    why="An exception's message often quotes the data that it choked on.",
    read="What must stay out",
)
async def test_crash(homework, made):
    note_id, text = made.id(), made.text(40)
    homework.crashes_allowed = True
    async with watch(homework, {note_id: text}, "sdk_log", damaged=note_id) as (client, seen):
        await client.attempt("read_note", note_id=note_id)
    seen.expect_no(text_of_the_note=text, note_id=note_id)
    found = [line["exception"] for line in seen.lines if "exception" in line]
    expect(
        found == ["UnicodeError"],
        f"read_note crashed with an OSError, whose cause was a UnicodeError. Expected the log's "
        f"'exception' fields to be ['UnicodeError']; they were {found}.",
        why="The SDK wraps every crash in the same class, and a chain may have any length.",
    )


@check(
    "json_lines",
    "a message that is not a string is logged by its class",
    why="Libraries write `log.exception(error)`, and then the message is the exception itself.",
    read="Task 1: json_lines",
)
async def test_object_as_message(homework, made):
    note_id = made.id()
    seen = await logged(homework, error=f"{note_id}.md")
    seen.expect_no(note_id=note_id)
    expect_fields(seen.lines[0], message="PermissionError", exception="PermissionError")
