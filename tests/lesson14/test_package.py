import re
import sys
import tomllib
from email import message_from_string

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from grader.checking import check, expect
from tests.lesson14 import drivers


async def build(homework, version="1.0.0", strays=()):
    root = await homework.run(drivers.scratch, {})
    built = await homework.run(drivers.build_package, root, version, strays)
    expect("error" not in built, f"Hatchling could not build the project: {built.get('error')}")
    return built | {"metadata": message_from_string(built["METADATA"])}


@check(
    "package",
    "the project builds into a wheel that installs the command my-notes",
    why="The command is what a user, or a host's configuration, has to run.",
    read="A package",
)
async def test_builds(homework, made):
    built = await build(homework)
    system = tomllib.loads(built["pyproject"]).get("build-system", {})
    expect(system.get("build-backend") == "hatchling.build", "Keep the stub's [build-system].")
    name = built["metadata"]["Name"]
    expect(canonicalize_name(name) == "my-notes", f"The project is {name!r}; expected 'my-notes'.")
    expect("my_notes.py" in built["wheel"], f"my_notes.py is not in the wheel: {built['wheel']}.")
    scripts = built.get("entry_points.txt", "")
    expect(
        re.search(r"\[console_scripts\][^[]*^my-notes *= *my_notes *: *main$", scripts, re.M),
        f"The command my-notes should call main in my_notes.py; the wheel declares {scripts!r}.",
    )


@check(
    "package",
    "the package's version is the file's __version__",
    why="The server tells hosts its __version__. Written in two places, the two will drift apart.",
    read="A package",
)
async def test_version(homework, made):
    version = f"{made.random.randint(2, 9)}.{made.random.randint(1, 99)}.0"
    found = (await build(homework, version))["metadata"]["Version"]
    expect(found == version, f"With __version__ set to {version}, the wheel's version was {found}.")


@check(
    "package",
    "it asks for a Python and an SDK that can run it, and for each package that it imports",
    why="pip may install any version that you allow, however old or new.",
    read="A package",
)
async def test_requirements(homework, made):
    metadata = (await build(homework))["metadata"]
    required = map(Requirement, metadata.get_all("Requires-Dist", []))
    needs = {canonicalize_name(each.name): each.specifier for each in required if not each.marker}
    for name in ("mcp", "pydantic", "starlette"):
        expect(
            name in needs,
            f"The file imports {name}, but the dependencies are {sorted(needs)}.",
            why="What another package happens to bring today, it may drop tomorrow.",
        )
    built_in = sorted(needs.keys() & sys.stdlib_module_names)
    expect(
        not built_in,
        f"The dependencies include {built_in}, from the standard library.",
        why="pip would install whatever has that name on PyPI, or fail.",
    )
    needs["Python"] = SpecifierSet(metadata.get("Requires-Python", ""))
    for name, good, bad in (
        ("mcp", ["2.4.1", "2.4.9"], ["1.30.0", "2.3.0", "2.4.0", "3.0.0"]),
        ("Python", ["3.11.0", "3.14.0"], ["3.10.9"]),
    ):
        for version in good + bad:
            verb = "allow" if version in good else "rule out"
            expect(
                (version in needs[name]) == (version in good),
                f"The range {str(needs[name])!r} should {verb} {name} {version}.",
            )


@check(
    "package",
    "notes and keys that lie in the project's folder are in neither the wheel nor the sdist",
    why="What you upload to an index is public, and mirrors keep it after you delete it.",
    read="A package",
)
async def test_nothing_private(homework, made):
    strays = [f"{made.word()}/{made.word()}.md", f"{made.word()}.key", made.word()]
    built = await build(homework, strays=strays)
    for kind in ("wheel", "sdist"):
        leaked = [name for name in strays if name in built[kind]]
        expect(not leaked, f"The {kind} holds files that were only lying in the folder: {leaked}.")
    expect(
        "my_notes.py" in built["sdist"],
        f"my_notes.py is not in the sdist: {built['sdist']}.",
        why="pip must be able to build the wheel from the sdist.",
    )
