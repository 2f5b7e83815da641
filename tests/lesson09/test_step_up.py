from contextlib import suppress

from mcp import MCPError

from grader.checking import check, expect
from tests.lesson09.visitor import EXPORT, READ, WRITE, parameters, visit


async def expect_to_connect(visitor):
    status = await visitor.knock()
    expect(
        status == 200,
        f"The message that opens a connection needs no scope, but got {status}.",
        why="An empty list of scopes means that any valid token will do.",
    )


def expect_status(visitor, wanted, described):
    status = visitor.response.status_code
    expect(status == wanted, f"{described} got HTTP {status}; expected {wanted}.")


def expect_plain_refusal(visitor, described):
    expect_status(visitor, 403, described)
    asked = parameters(visitor.response).get("scope")
    expect(
        not asked,
        f"{described} got a 403 that tells the client to get {asked!r}, which would not help.",
        why="The user would be sent to sign in again, and be refused again.",
    )


@check(
    "step_up",
    "append_note runs for a token that may write, and is a 403 for one that may only read",
    why="The user agreed to let this client read. That must not let it change their notes.",
    read="Scopes and stepping up",
)
async def test_write(homework, made):
    notes = made.notes(1)
    arguments = {"note_id": next(iter(notes)), "text": made.text(20)}
    async with visit(homework, made, notes) as visitor:
        visitor.sign_in(READ)
        await expect_to_connect(visitor)
        async with visitor.client() as client:
            await client.attempt("append_note", **arguments)
            expect_status(visitor, 403, f"append_note with only {READ}")
            expect(not notes.changes, "The call was refused, yet the note was changed.")
            visitor.sign_in(READ, WRITE)
            await client.attempt("append_note", **arguments)
            expect_status(visitor, 200, f"append_note with {READ} and {WRITE}")
    expect(notes.changes, f"With {WRITE}, append_note should have run, but no note was changed.")


@check(
    "step_up",
    "a message needs every scope in its list, and no other",
    why="Each scope is a separate yes from the user. One does not stand in for another.",
    read="Scopes and stepping up",
)
async def test_every_scope(homework, made):
    notes = made.notes(1)
    async with visit(homework, made, notes) as visitor:
        visitor.sign_in()
        await expect_to_connect(visitor)
        async with visitor.client() as client:
            await client.attempt("whoami")
            expect_status(visitor, 200, "whoami, which needs no scope,")
            for scope in (READ, EXPORT):
                visitor.sign_in(scope)
                homework.crashes_allowed = True  # The tool is another task's, and may be a stub.
                await client.attempt("export_notes")
                expect_status(visitor, 403, f"export_notes needs two scopes; with only {scope} it")
            visitor.sign_in(WRITE)
            await client.attempt("append_note", note_id=next(iter(notes)), text=made.word())
            expect_status(visitor, 200, f"append_note with exactly {WRITE}")


@check(
    "step_up",
    "the 403 tells the client which scopes to ask for",
    why="The client sends the user to sign in for just what the challenge names, and tries again.",
    read="Scopes and stepping up",
    after=test_every_scope,
)
async def test_challenge(homework, made):
    async with visit(homework, made, made.notes(1)) as visitor:
        visitor.sign_in(READ)
        async with visitor.client() as client:
            await client.attempt("append_note", note_id=made.id(), text=made.word())
            visitor.expect_challenge(visitor.response, [WRITE])
            await client.attempt("export_notes")
            visitor.expect_challenge(visitor.response, [READ, EXPORT])


@check(
    "step_up",
    "resources are guarded as tools are",
    why="A note is as readable through resources/read as through read_note.",
    read="Task 3: step_up",
)
async def test_resources(homework, made):
    notes = made.notes(1)
    async with visit(homework, made, notes) as visitor:
        visitor.sign_in(WRITE)
        async with visitor.client() as client:
            for scope, status in ((WRITE, 403), (READ, 200)):
                visitor.sign_in(scope)
                with suppress(MCPError):
                    await client.sdk.read_resource(f"note:///{next(iter(notes))}")
                expect_status(visitor, status, f"resources/read with only {scope}")


@check(
    "step_up",
    "a tool or a method that is in neither table is a 403, whatever the token",
    why="Somebody will add a tool and forget the table. That should lock it, not open it to all.",
    read="Scopes and stepping up",
    after=test_resources,
)
async def test_unlisted(homework, made):
    async with visit(homework, made, made.notes(0)) as visitor:
        visitor.sign_in(READ, WRITE, EXPORT)
        async with visitor.client() as client:
            for tool in (made.word(), "initialize"):
                await client.attempt(tool)
                expect_plain_refusal(visitor, f"The tool {tool!r}, which is not in TOOL_SCOPES,")
            with suppress(MCPError):
                await client.sdk.get_prompt("whoami")
            expect_plain_refusal(visitor, "prompts/get, which is not in METHOD_SCOPES,")


@check(
    "step_up",
    "a call whose name is missing, or is not a string, is a 403 too",
    why="The gate sees a message before the SDK has validated it, so `params` may hold anything.",
    read="Task 3: step_up",
    after=test_unlisted,
)
async def test_no_name(homework, made):
    async with visit(homework, made, made.notes(0)) as visitor:
        visitor.sign_in(READ, WRITE, EXPORT)
        for params in ({}, {"name": ["whoami"]}):
            await visitor.post("tools/call", params)
            expect_plain_refusal(visitor, f"tools/call with the params {params}")
