from pathlib import Path

from grader.checking import check, expect
from tests.lesson14 import drivers


async def with_folders(homework, *folders):
    return await homework.run(drivers.scratch, {f"{name}/note.md": "" for name in folders})


async def find(homework, root, option=None, **variables):
    """The outcome, and the words for what was given."""
    given = [f"--vault {option!r}"] if option is not None else []
    given += [f"{name}={value!r}" for name, value in variables.items()]
    outcome = await homework.run(drivers.find_vault, root, option, variables)
    return outcome, f"With {' and '.join(given) or 'neither --vault nor PKB_VAULT'}"


def expect_found(outcome, given, wanted):
    expect("found" in outcome, f"{given}, expected {wanted}, but got {outcome.get('error')!r}.")
    expect(Path(outcome["found"]) == wanted, f"{given}, expected {wanted}, not {outcome['found']}.")


def expect_refused(outcome, given, *words):
    expect("error" in outcome, f"{given}, expected a SetupError, but got {outcome.get('found')}.")
    for word in words:
        expect(word in outcome["error"], f"The message {outcome['error']!r} should name {word}.")


@check(
    "find_vault",
    "the folder comes from --vault, or else from PKB_VAULT",
    why="The variable is a standing default. What is said for this one run should beat it.",
    read="How a host starts you",
)
async def test_sources(homework, made):
    names = made.word(), made.word()
    root = await with_folders(homework, *names)
    first, second = (Path(root, name) for name in names)
    expect_found(*await find(homework, root, str(first)), first)
    expect_found(*await find(homework, root, PKB_VAULT=str(second)), second)
    expect_found(*await find(homework, root, str(first), PKB_VAULT=str(second)), first)


@check(
    "find_vault",
    "a leading ~ is the home folder, and the result is absolute",
    why="It is the shell that expands ~, and a host starts your server without one.",
    read="How a host starts you",
)
async def test_expansion(homework, made):
    name = made.word()
    root = await with_folders(homework, f"home/{name}", name)
    expect_found(*await find(homework, root, f"~/{name}"), Path(root, "home", name))
    expect_found(*await find(homework, root, PKB_VAULT=f"~/{name}"), Path(root, "home", name))
    expect_found(*await find(homework, root, name), Path(root, name))


@check(
    "find_vault",
    "with no folder named, the error gives both ways to name one",
    why="The current folder is the host's choice. It may be /, or the user's whole home.",
    read="How a host starts you",
)
async def test_nothing_named(homework, made):
    root = await with_folders(homework)
    expect_refused(*await find(homework, root), "--vault", "PKB_VAULT")
    expect_refused(*await find(homework, root, "", PKB_VAULT=""), "--vault", "PKB_VAULT")


@check(
    "find_vault",
    "a path that is not a folder is an error that names it, and nothing is made",
    why="After a typing slip, a server that starts with no notes looks like one that lost them.",
    read="Task 1: find_vault",
)
async def test_not_a_folder(homework, made):
    real, missing = made.word(), made.word()
    root = await with_folders(homework, real)
    expect_refused(*await find(homework, root, missing, PKB_VAULT=real), missing)
    expect(not await homework.run(drivers.look, root, missing), "The missing folder was made.")
    expect_refused(*await find(homework, root, f"{real}/note.md"), "note.md")
