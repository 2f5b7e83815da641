import re

from grader.checking import Notes, check, expect
from grader.checking.offers import listed_tool
from tests.lesson02.contracts import (
    argument,
    definition,
    expect_described,
    expect_hint,
    promised,
    structured,
)


def tagged_notes(made, tag):
    """Two notes with the tag, stored out of order, and one without. Gives the two ids too."""
    first, second = sorted([made.id(), made.id()])
    texts = {second: f"#{tag} {made.word()}", made.id(): made.text(20), first: f"Go #{tag}"}
    return Notes(texts), [first, second]


def expect_report(reply, ids, applied):
    data = structured(reply, "notes", "applied")
    expect(data["notes"] == ids, f"'notes' should be {ids}, but it was {data['notes']}.")
    expect(
        data["applied"] is applied,
        f"After a {'real' if applied else 'dry'} run, 'applied' was {data['applied']}.",
        why="The model tells the user what the result says was done.",
    )


@check(
    "rename_tag",
    "rename_tag renames the tag in every note, and reports which",
    why="The result is all that the model learns, so it must match what was stored.",
    read="Task 4: rename_tag",
)
async def test_renames(homework, made):
    old, new = made.word(), made.word()
    notes, ids = tagged_notes(made, old)
    wanted = {note_id: text.replace(old, new) for note_id, text in notes.items()}
    async with homework.connect(notes) as client:
        tool = await listed_tool(client, "rename_tag")
        for name in ("old", "new", "dry_run"):
            argument(tool, name)
        reply = await client.call("rename_tag", old=old, new=new, dry_run=False)
    for note_id, text in wanted.items():
        now = notes.get(note_id)
        expect(now == text, f"After a real run, {note_id!r} should hold {text!r}, not {now!r}.")
    expect_report(reply, ids, applied=True)


@check(
    "rename_tag",
    "rename_tag changes that whole tag, and nothing else",
    why="It runs over every note at once, so a small slip does damage everywhere.",
    read="Task 4: rename_tag",
)
async def test_whole_tags(homework, made):
    old, new, mixed, bystander = made.word(), made.word(), made.id(), made.id()
    others = [f"#{old}shop", f"#{old}-log", old, f"example.org/#{old}", f"#{made.word()}"]
    rest = " ".join(others)
    notes = Notes({mixed: f"#{old} {rest}\n#{old}.\n", bystander: rest})
    async with homework.connect(notes) as client:
        reply = await client.call("rename_tag", old=old, new=new, dry_run=False)
    for other in others:
        expect(
            other in notes[mixed].split(),
            f"In renaming #{old}: {other!r} is not that tag, yet it was changed.",
        )
    wanted = f"#{new} {rest}\n#{new}.\n"
    expect(notes[mixed] == wanted, f"The note should hold {wanted!r}, not {notes[mixed]!r}.")
    expect(
        bystander not in dict(notes.changes),
        f"{bystander!r} does not have the tag, yet it was written to.",
        why="On disk, a needless write makes an old note look as if it had just been edited.",
    )
    expect_report(reply, [mixed], applied=True)


@check(
    "rename_tag",
    "rename_tag only reports, unless it is told to go ahead",
    why="A model leaves out what it has not thought about, so the default must do no harm.",
    read="Safe by default",
)
async def test_dry_run(homework, made):
    old, new = made.word(), made.word()
    notes, ids = tagged_notes(made, old)
    async with homework.connect(notes) as client:
        for how, arguments in [("dry_run=True", {"dry_run": True}), ("dry_run left out", {})]:
            reply = await client.call("rename_tag", old=old, new=new, **arguments)
            written = sorted(dict(notes.changes))
            expect(not written, f"With {how}, the notes {written} were written to.")
            expect_report(reply, ids, applied=False)


@check(
    "rename_tag",
    "the input schema allows only tags' names, and describes each argument",
    why="A new name with a space or a # would break the tag in every note that has it.",
    read="Rules belong in the schema",
)
async def test_input_schema(homework, made):
    tool = await definition(homework, made, "rename_tag")
    for name in ("old", "new"):
        expect(name in tool.input_schema.get("required", []), f"{name!r} should be required.")
        pattern = argument(tool, name).get("pattern")
        expect(pattern, f"In the schema, {name!r} has no pattern.")
        for good in ("bread", "q3-2026", "7"):
            expect(re.search(pattern, good), f"The pattern for {name!r} refuses the tag {good!r}.")
        for bad in ("#bread", "rye bread", "bread!", "Bread", ""):
            expect(
                not re.search(pattern, bad),
                f"The pattern for {name!r} lets {bad!r} through.",
                why="A pattern may match anywhere in the string, unless it says "
                "where the match must start and end.",
            )
    flag = argument(tool, "dry_run")
    expect(flag.get("type") == "boolean", f"'dry_run' should be a boolean; its schema is {flag}.")
    expect_described(tool, "old", "new", "dry_run")


@check(
    "rename_tag",
    "the output schema promises both fields",
    why="A caller can rely only on what the schema promises. It comes from the return annotation.",
    read="Structured output",
)
async def test_output_schema(homework, made):
    tool = await definition(homework, made, "rename_tag")
    promised(tool, "notes", "array")
    promised(tool, "applied", "boolean")


@check(
    "rename_tag",
    "the hints are true of the worst that rename_tag can do",
    why="The host reads the hints once, for the tool. It does not know what the arguments mean.",
    read="Annotations",
)
async def test_hints(homework, made):
    tool = await definition(homework, made, "rename_tag")
    expect_hint(tool, "read-only", False, "Is that so for every value of dry_run?")
    expect_hint(tool, "destructive", True, "Is the old tag still there after it?")
    expect_hint(tool, "idempotent", True, "What would a second, identical call find to rename?")
    expect_hint(tool, "open-world", False, "What does it touch, other than the notes?")
