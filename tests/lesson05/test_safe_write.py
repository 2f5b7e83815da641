from pathlib import PurePosixPath

from grader.checking import check, expect
from tests.lesson05.folder import serve_folder

HARM = {
    "write": "opened for writing, which empties it or leaves it half written",
    "remove": "deleted before the new text took its place",
    "rename": "moved away before the new text took its place",
}


async def append(homework, made, *texts):
    """Append each text to a note in a subfolder. Gives its file's name, its old text, the disk."""
    note_id, old = f"{made.word()}/{made.word()}", made.text(40)
    file = f"notes/{note_id}.md"
    async with serve_folder(homework, {file: old}) as (client, disk):
        for text in texts:
            await client.call("append_note", note_id=note_id, text=text)
    return file, old, disk


def renames_to(file, disk):
    return [step for step in disk.steps if step.get("to") == file]


def expect_only(disk, file, text):
    expect(
        disk.files.get(file) == text,
        f"The note should hold {text!r}, but it holds {disk.files.get(file)!r}.",
    )
    strays = sorted(disk.files.keys() - {file})
    expect(not strays, f"A draft was left behind in the user's folder: {strays}.")


@check(
    "safe_write",
    "a note gets its new text by one rename, and is touched in no other way",
    why="If the process dies or the disk fills at that moment, the user's only copy is gone.",
    read="A write that cannot lose a note",
)
async def test_one_step(homework, made):
    text = made.text(30)
    file, old, disk = await append(homework, made, text)
    for step in disk.steps:
        expect(step["file"] != file, f"The note's own file was {HARM[step['did']]}.")
    expect_only(disk, file, old + text)
    count = len(renames_to(file, disk))
    expect(count == 1, f"The note was replaced {count} times in one write; expected once.")


@check(
    "safe_write",
    "a new note is written too, in UTF-8, with its line ends as they were given",
    why="A new note has no old file to copy from, and a changed line end shows up in every diff.",
    read="Task 4: safe_write",
)
async def test_exact(homework, made):
    note_id, text = made.id(), f"{made.word()} café 笔记\r\n{made.word()}\n"
    async with serve_folder(homework, {}) as (client, disk):
        await client.call("append_note", note_id=note_id, text=text)
    expect_only(disk, f"notes/{note_id}.md", text)


@check(
    "safe_write",
    "the draft is complete before it takes the note's place",
    why="Python holds written text in a buffer until the file is flushed or closed.",
    read="A write that cannot lose a note",
)
async def test_complete(homework, made):
    text = made.text(30)
    file, old, disk = await append(homework, made, text)
    [rename] = renames_to(file, disk)
    expect(
        rename["text"] == old + text,
        f"At the rename the draft held {len(rename['text'])} of its {len(old + text)} characters.",
    )


@check(
    "safe_write",
    "the draft is beside the note, under a new name that does not end in .md",
    why="A rename is one step only within one file system, and the temporary folder may be apart.",
    read="A write that cannot lose a note",
)
async def test_draft(homework, made):
    file, _, disk = await append(homework, made, made.word(), made.word())
    first, second = (PurePosixPath(step["file"]) for step in renames_to(file, disk))
    expect(first.parent == PurePosixPath(file).parent, "The draft was not in the note's folder.")
    expect(
        first.suffix != ".md",
        f"The draft {first.name!r} ends in .md.",
        why="For as long as it exists, it is listed, searched and synced as if it were a note.",
    )
    expect(
        first != second,
        f"Two writes both used the draft name {first.name!r}.",
        why="Two servers on one folder would write into each other's draft.",
    )


@check(
    "safe_write",
    "a write that fails is reported, keeps the old text and leaves no draft",
    why="Disks fill up, and Windows refuses to replace a file that another program has open.",
    read="A write that cannot lose a note",
)
async def test_failure(homework, made):
    note_id, old = made.id(), made.text(40)
    file = f"notes/{note_id}.md"
    async with serve_folder(homework, {file: old}, refuse="rename") as (client, disk):
        reply = await client.attempt("append_note", note_id=note_id, text=made.text(30))
    expect(
        not reply.ok,
        f"The system refused the rename, yet the reply was {reply}.",
        why="The caller must hear of it. Neither hide the error nor fall back on a plain copy.",
    )
    expect_only(disk, file, old)
    async with serve_folder(homework, {file: old}, refuse="chmod") as (client, disk):
        await client.attempt("append_note", note_id=note_id, text=made.text(30))
    expect(
        disk.files.keys() == {file},
        f"A step before the rename failed, and the folder was left with {sorted(disk.files)}.",
        why="Any step can fail once the draft exists, and each try would leave another behind.",
    )


@check(
    "safe_write",
    "a note keeps its permissions",
    why="The draft is a new file. Unless you copy them over, who may read the note changes.",
    read="A write that cannot lose a note",
)
async def test_permissions(homework, made):
    file, _, disk = await append(homework, made, made.word())
    before, after = disk.old_modes[file], disk.modes[file]
    expect(before == after, f"The note's permissions were {before:o}, and are now {after:o}.")
