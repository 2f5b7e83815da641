"""The lessons as their folders describe them, with the instructor's settings applied."""

import hashlib
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

import click
from pydantic import BaseModel, ConfigDict, Field, ValidationError

ROOT = Path(__file__).resolve().parent.parent
SETTINGS = ROOT / "instructor" / "settings.toml"
MAX_FILE_BYTES = 1_000_000


class CourseError(click.ClickException):
    """A failure that the person at the terminal can mend. Shown without a traceback."""


class Table(BaseModel):
    """A TOML table in which a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


AnyTable = TypeVar("AnyTable", bound=Table)
Points = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Task(Table):
    id: str = Field(pattern=r"^[a-z][a-z0-9_]*$")
    title: str
    points: Points
    hints: list[str] = []
    stub: str | None = None  # What the stub holds in place of the answer; by default, a `raise`.


class Manifest(Table):
    """A lesson.toml."""

    title: str
    summary: str
    minutes: int
    prerequisites: list[str] = []
    task: list[Task] = Field(min_length=1)


class Settings(Table):
    """instructor/settings.toml. Lessons are named by their two digits."""

    release: list[str] | None = None
    points: dict[str, dict[str, Points]] = {}
    hidden_checks: list[str] = []  # Written into a handout, which lacks the checks themselves.


@dataclass(frozen=True)
class Lesson:
    number: str
    manifest: Manifest
    tasks: list[Task]
    root: Path = ROOT

    @property
    def name(self) -> str:
        return f"lesson{self.number}"

    @property
    def folder(self) -> Path:
        return self.root / "lessons" / self.name

    @property
    def homework(self) -> Path:
        return self.folder / "homework.py"

    @property
    def solutions(self) -> Path:
        return self.root / "solutions" / self.name

    @property
    def checks(self) -> Path:
        return self.root / "tests" / self.name

    @property
    def hidden_checks(self) -> Path:
        return self.root / "instructor" / self.name

    def reference(self) -> Path:
        path = self.solutions / "homework.py"
        if not path.exists():
            raise CourseError("The reference solutions were left out of this copy of the course.")
        return path

    def fingerprint(self, source: str) -> str:
        """Changes whenever the marks for `source` might: with it, the checks or the points."""
        checks = sorted([*self.checks.rglob("*.py"), *self.hidden_checks.rglob("*.py")])
        parts = [source.encode(), repr(self.tasks).encode(), *map(Path.read_bytes, checks)]
        return hashlib.sha256(b"\0".join(parts)).hexdigest()

    def task(self, task_id: str) -> Task:
        for task in self.tasks:
            if task.id == task_id:
                return task
        known = ", ".join(task.id for task in self.tasks)
        raise CourseError(f"Lesson {self.number} has no task {task_id!r}. Its tasks are {known}.")


def numbers(root: Path = ROOT) -> list[str]:
    manifests = root.glob("lessons/lesson*/lesson.toml")
    return sorted(path.parent.name.removeprefix("lesson") for path in manifests)


def lessons(root: Path = ROOT) -> list[Lesson]:
    return [find_lesson(number, root) for number in numbers(root)]


def number_in(name: str) -> str:
    """The two digits of a lesson named as 7, 07 or lesson07."""
    return re.sub(r"(?i)^lesson", "", name).zfill(2)


def find_lesson(name: str, root: Path = ROOT) -> Lesson:
    number = number_in(name)
    if number not in (known := numbers(root)):
        raise CourseError(f"There is no lesson {name} here. Choose from {', '.join(known)}.")
    manifest = read_table(root / "lessons" / f"lesson{number}" / "lesson.toml", Manifest)
    points = settings(root).points.get(number, {})
    tasks = [t.model_copy(update={"points": points.get(t.id, t.points)}) for t in manifest.task]
    lesson = Lesson(number, manifest, tasks, root)
    for task_id in points:
        lesson.task(task_id)  # Points for a misspelt task must not pass in silence.
    return lesson


def settings(root: Path = ROOT) -> Settings:
    path = root / SETTINGS.relative_to(ROOT)
    if not path.exists():
        return Settings()
    found = read_table(path, Settings)
    if unknown := {*found.points, *(found.release or [])} - {*numbers(root)}:
        raise CourseError(
            f"{shown(path)} names lesson {min(unknown)!r}, which is not here. "
            'Name a lesson by its two digits, as in "07".'
        )
    return found


def read_table(path: Path, table: type[AnyTable]) -> AnyTable:
    text = read_text(path)
    try:
        return table.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1 if at else -1]
        # Escaped, since a curly quote or a no-break space looks much like the right character.
        raise CourseError(f"{shown(path)} is not valid TOML: {error}. Mend {line!a}") from None
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise CourseError(f"Mend {shown(path)}: {faults}") from None


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return decode(file.read(MAX_FILE_BYTES + 1), shown(path))
    except OSError as error:
        raise CourseError(f"Cannot read {shown(path)}: {error.strerror}.") from None


def decode(content: bytes, name: str) -> str:
    """The text of a file that a person saved, with plain line ends."""
    if len(content) > MAX_FILE_BYTES:
        raise CourseError(f"{name} is over the limit of {MAX_FILE_BYTES:,} bytes.")
    if b"\0" in content:
        raise CourseError(f"{name} is not UTF-8 text: it holds a NUL. Save it again as UTF-8.")
    try:
        return re.sub(r"\r\n?", "\n", content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise CourseError(f"{name} is not UTF-8 text. Save it again as UTF-8.") from None


def shown(path: Path) -> str:
    """A path as a person would type it from the course's folder."""
    full = path.absolute()
    return full.relative_to(ROOT).as_posix() if full.is_relative_to(ROOT) else str(path)
