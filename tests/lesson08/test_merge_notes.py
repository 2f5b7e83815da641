from mcp.types import MISSING_REQUIRED_CLIENT_CAPABILITY, ImageContent

from grader.checking import CANCEL, DECLINE, accept, check, expect

YES = accept(confirm=True)


@check(
    "merge_notes",
    "merge_notes has the model merge two notes, shows the user, and keeps the result",
    why="Two notes are about to be replaced by a model's work. The user must see it first.",
    read="Task 4: merge_notes",
)
async def test_merges(homework, made):
    notes = made.notes(3)
    (keep, kept), (absorb, absorbed), (other, text) = notes.items()
    async with homework.connect(notes, answers=[YES]) as client:
        reply = await client.call("merge_notes", keep=keep, absorb=absorb)
    asked = len(client.samples), len(client.forms)
    expect(asked == (1, 1), f"Expected 1 sample and 1 form, not {asked[0]} and {asked[1]}.")
    [sample], [form] = client.samples, client.forms
    expect(
        kept in sample.prompt and absorbed in sample.prompt,
        "The messages to the model do not hold the whole text of both notes.",
    )
    expect(
        sample.request.system_prompt
        or sample.prompt.replace(kept, "").replace(absorbed, "").strip(),
        "The model was sent the notes, and not a word on what to do with them.",
        why="It has seen neither your tool's name nor the conversation.",
    )
    for what, part in (("the merged text", sample.reply), ("`keep`", keep), ("`absorb`", absorb)):
        expect(part in form.message, f"The form does not show {what}. It says {form.message!r}.")
    expect(
        notes.get(keep) == sample.reply,
        f"{keep!r} should hold the model's text, but it holds {notes.get(keep)!r}.",
    )
    expect(absorb not in notes, f"{absorb!r} has been merged in, but it is still there.")
    expect(notes == {keep: sample.reply, other: text}, "A note outside the merge was changed.")
    expect(reply.text == f"merged: {keep}", f"Expected 'merged: {keep}', not {reply}.")


@check(
    "merge_notes",
    "nothing changes unless the user accepts the form and confirms",
    why="A no is an ordinary answer, and a form can be accepted with its box left empty.",
    read="Resolvers",
)
async def test_no(homework, made):
    notes = made.notes(2)
    keep, absorb = notes
    noes = {"declined": DECLINE, "cancelled": CANCEL, "did not confirm": accept(confirm=False)}
    async with homework.connect(notes, answers=noes.values()) as client:
        for no in noes:
            reply = await client.attempt("merge_notes", keep=keep, absorb=absorb)
            expect(not notes.changes, f"The user {no}, yet the notes were changed.")
            expect(
                reply.ok and reply.text == "merge cancelled by user",
                f"The user {no}. Expected 'merge cancelled by user', but the reply was {reply}.",
            )


@check(
    "merge_notes",
    "a merge that cannot succeed is refused before anybody is asked",
    why="The SDK finds a fault only when it gets there, so put the free checks first in the chain.",
    read="Cheap first, final last",
)
async def test_refuses_first(homework, made):
    notes = made.notes(2)
    (first, second), unknown = notes, made.id()
    faults = {
        "`keep` is unknown": (unknown, second, unknown),
        "`absorb` is unknown": (first, unknown, unknown),
        "Both ids are the same note": (first, first, first),
    }
    async with homework.connect(notes, answers=[YES]) as client:
        for fault, (keep, absorb, wrong) in faults.items():
            reply = await client.attempt("merge_notes", keep=keep, absorb=absorb)
            expect(not notes.changes, f"{fault}, yet the merge went ahead and changed the notes.")
            expect(not client.samples + client.forms, f"{fault}, yet the client was asked.")
            expect(reply.is_tool_error, f"{fault}. Expected a tool error, but it was {reply}.")
            expect(wrong in reply.text, f"{fault}, so {reply.text!r} should name {wrong!r}.")
    async with homework.connect(notes, elicitation=False) as client:
        reply = await client.attempt("merge_notes", keep=first, absorb=second)
    expect(not client.samples, "This client has no forms, yet it paid for a sample first.")
    expect(
        reply.code == MISSING_REQUIRED_CLIENT_CAPABILITY,
        f"A client without forms should get the error -32021, but it got {reply}.",
    )


@check(
    "merge_notes",
    "a note that is already part of the other is merged without the model",
    why="There is nothing to work out. A resolver can return a plain value, and ask nobody.",
    read="Resolvers",
)
async def test_no_sample(homework, made):
    notes = made.notes(2)
    keep, absorb = notes
    whole = notes[keep] = f"{made.text(30)}\n{notes[absorb]}"
    async with homework.connect(notes, answers=[YES]) as client:
        await client.call("merge_notes", keep=keep, absorb=absorb)
    expect(not client.samples, "All of `absorb` was in `keep` already, yet the model was asked.")
    expect(
        len(client.forms) == 1,
        f"No model was needed, but there should still be 1 form, not {len(client.forms)}.",
        why="A note is deleted either way.",
    )
    expect(
        whole in client.forms[0].message,
        f"The form should show the text {whole!r} as it is. It says {client.forms[0].message!r}.",
        why="The user must see just what will be written, line breaks and all.",
    )
    expect(notes == {keep: whole}, f"Only {keep!r} should remain, unchanged. The notes: {notes}.")


@check(
    "merge_notes",
    "a reply that is an image, or empty, is a tool error, and the user is not asked",
    why="Nothing promises that a reply has any text, and an empty merge would wipe out two notes.",
    read="Resolvers",
)
async def test_no_text(homework, made):
    notes = made.notes(2)
    keep, absorb = notes
    replies = {"an image": ImageContent(data="AAAA", mime_type="image/png"), "no text": ""}
    async with homework.connect(notes, replies=replies.values(), answers=[YES]) as client:
        for kind in replies:
            reply = await client.attempt("merge_notes", keep=keep, absorb=absorb)
            expect(not client.forms, f"The model sent {kind}, and the user was asked to approve.")
            expect(reply.is_tool_error, f"The model sent {kind}, yet the reply was {reply}.")


@check(
    "merge_notes",
    "an edit that is made while the form is open is never lost",
    why="A person may take minutes to answer, and the merged text was made from the old notes.",
    read="The world does not wait",
)
async def test_edited_meanwhile(homework, made):
    for argument in ("keep", "absorb"):
        await edit_while_the_form_is_open(homework, made, argument)


async def edit_while_the_form_is_open(homework, made, argument):
    notes, edit = made.notes(2), made.text(30)
    arguments = dict(zip(("keep", "absorb"), notes, strict=True))

    async def type_in_an_editor():
        if len(client.forms) == len(client.samples) == 1:
            notes[arguments[argument]] += f" {edit}"

    async with homework.connect(notes, answers=[YES, YES], while_asked=type_in_an_editor) as client:
        reply = await client.attempt("merge_notes", **arguments)
    if notes.changes:
        last = client.samples[-1]
        expect(
            edit in last.prompt and notes.get(arguments["keep"]) == last.reply,
            f"The user added to `{argument}` while the form was open, and the merge wiped it out.",
        )
    else:
        expect(reply.is_tool_error, f"Nothing was merged, so expected a tool error, not {reply}.")
        expect("changed" in reply.text.lower(), f"{reply.text!r} does not say that a note changed.")
