"""Which labs there are: one for each lesson, and the named cases of the trace lab."""

from dataclasses import dataclass

from grader.course import ROOT, CourseError, number_in

# A case that is no lesson's lab is the module of the same name in grader/labs/cases/.
CASES = {
    "resource-to-sampling": None,
    "prompt-to-sampling": None,
    "tool-to-sampling": None,
    "summarize-and-save": None,
    "sampling-refused": None,
    "two-models": "lesson12",
}


@dataclass(frozen=True)
class Lab:
    name: str
    module: str  # It imports `Client`, and defines `async def main(mode)`.
    command: str


def labs() -> dict[str, Lab]:
    """Every lab of this copy of the course, by name: "lesson07", or a case's."""
    found = {}
    for path in sorted(ROOT.glob("lessons/lesson*/lab.py")):
        name = path.parent.name
        found[name] = Lab(name, f"lessons.{name}.lab", f"nox -s lab -- {name[-2:]}")
    for name, lesson in CASES.items():
        command = f"nox -s lab -- --case {name}"
        if lesson is None:
            found[name] = Lab(name, f"grader.labs.cases.{name.replace('-', '_')}", command)
        elif lesson in found:
            found[name] = Lab(name, found[lesson].module, command)
    return found


def find(wanted: str) -> Lab:
    """The lab that a person means by "7", "07", "lesson07" or a case's name."""
    known = labs()
    number = number_in(wanted)
    name = f"lesson{number}" if number.isdigit() else wanted.lower().replace("_", "-")
    if name not in known:
        names = ", ".join(each.removeprefix("lesson") for each in known)
        raise CourseError(f"There is no lab {wanted!r} in this copy. Choose from: {names}.")
    return known[name]
