from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from urllib.parse import quote

from grader.checking import Notes, check, expect
from pkb.host.wire import HANDSHAKE, STATELESS

WHY_UNHEARD = {
    HANDSHAKE: "The handshake era has no listeners: news reaches a client through its session.",
    STATELESS: "In the stateless era only listeners get news, and what is sent through the "
    "session is dropped.",
}


@dataclass
class News:
    list_changes: int
    updated: list[str]


@asynccontextmanager
async def watching(homework, notes, note_id):
    """Gives `change(text)`, which saves the note, or deletes it for None, and returns the news."""
    async with homework.connect(notes) as client, AsyncExitStack() as stack:
        if homework.era == STATELESS:
            # Listen for the likely wrong names too, so that the feedback can show what was sent.
            names = [uri_of(note_id), f"note:///{note_id}", f"note://{note_id}", note_id]
            await stack.enter_async_context(
                client.sdk.listen(resources_list_changed=True, resource_subscriptions=names)
            )

        async def change(text):
            start = len(client.frames)
            if text is None:
                await client.call("delete_note", note_id=note_id)
            else:
                await client.call("save_note", note_id=note_id, text=text)
            await homework.settle()
            await client.sdk.list_prompts()  # Its response comes after all that was sent before.
            sent = [frame["message"] for frame in client.frames[start:]]
            updates = notifications(sent, "updated")
            return News(
                len(notifications(sent, "list_changed")), [m["params"]["uri"] for m in updates]
            )

        yield change


def uri_of(note_id):
    return f"note:///{quote(note_id)}"


def notifications(messages, kind):
    return [m for m in messages if m.get("method") == f"notifications/resources/{kind}"]


def expect_list_changes(homework, news, wanted, event):
    count = news.list_changes
    expect(
        count == wanted,
        f"{event}. The client should get {wanted} list_changed, and it got {count}.",
        why=WHY_UNHEARD[homework.era] if count == 0 else None,
    )


def expect_update(homework, news, note_id, event):
    if homework.era == HANDSHAKE:
        expect(
            not news.updated,
            f"{event}, and `updated` was sent to a client that never subscribed.",
            why='This server said "subscribe": false in the handshake, and must keep to that.',
        )
        return
    uri = uri_of(note_id)
    expect(news.updated, f"{event}, but the client that listens for {uri} got no `updated`.")
    expect(
        news.updated[0] == uri,
        f"The update names {news.updated[0]!r}, but a client knows the note as {uri!r}.",
        why="A listener gets only the updates whose URI is the one it named, letter for letter.",
    )
    expect(len(news.updated) == 1, f"{event}, and `updated` came {len(news.updated)} times.")


@check(
    "announce",
    "a new note is announced with list_changed",
    why="A host fetches the list again at each list_changed, so one for each change is enough.",
    read="Change notifications",
)
async def test_new_note(homework, made):
    async with watching(homework, made.notes(1), made.id()) as change:
        expect_list_changes(homework, await change(made.text(20)), 1, "A note was made")


@check(
    "announce",
    "a deleted note is announced with list_changed, and so is a new empty one",
    why="A host fetches the list again at each list_changed, so one for each change is enough.",
    read="Task 4: announce",
)
async def test_comings_and_goings(homework, made):
    notes = made.notes(1)
    async with watching(homework, notes, min(notes)) as change:
        for text, event in [
            (None, "A note was deleted"),
            ("", "An empty note was made"),
            (None, "An empty note was deleted"),
        ]:
            expect_list_changes(homework, await change(text), 1, event)


@check(
    "announce",
    "updated goes to a client that listens for the note, and to no other",
    why="A client that holds a copy of the note has no other way to learn that it is stale.",
    read="Change notifications",
)
async def test_updates(homework, made):
    note_id = f"{made.word()}/C# {made.word()}"
    async with watching(homework, Notes({note_id: made.text(20)}), note_id) as change:
        for text, event in [
            (made.text(20), "A note was edited"),
            ("", "A note was emptied"),
            (None, "A note was deleted"),
            (made.text(20), "A note was made"),
        ]:
            expect_update(homework, await change(text), note_id, event)


@check(
    "announce",
    "an edit sends no list_changed",
    why="The same notes exist as before, and each list_changed makes a host fetch all of the list.",
    read="Task 4: announce",
)
async def test_edits(homework, made):
    note_id = made.id()
    async with watching(homework, Notes({note_id: ""}), note_id) as change:
        for text, event in [
            (made.text(20), "An empty note was given some text"),
            (made.text(20), "A note was edited"),
            ("", "A note was emptied, but not deleted"),
        ]:
            expect_list_changes(homework, await change(text), 0, event)


@check(
    "announce",
    "when nothing has changed, nothing is sent",
    why="Each notification sends a host off to fetch what it already has.",
    read="Task 4: announce",
)
async def test_no_change(homework, made):
    notes = made.notes(1)
    [(note_id, text)] = notes.items()
    async with watching(homework, notes, note_id) as change:
        saved = await change(text)
        await change(None)
        deleted = await change(None)
    for news, event in [
        (saved, "A note was saved with the text that it already had"),
        (deleted, "A note that was not there was deleted"),
    ]:
        expect(not news.updated, f"{event}, yet `updated` was sent.")
        expect_list_changes(homework, news, 0, event)
