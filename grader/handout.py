"""The students' copy of the course. It takes what is listed here, so a new file stays private."""

import json
import shutil
from pathlib import Path

from grader import stubs
from grader.course import ROOT, CourseError, Lesson, find_lesson, numbers, settings
from grader.site.pruning import prune
from grader.student import BUILDING_BLOCKS

FILES = [".gitignore", "LICENSE", "mkdocs.yml", "noxfile.py", "pyproject.toml", "requirements.txt"]
# These work on the solutions or on the project's own tests, and the copy has neither.
MAINTAINERS = "authoring bench handout lint mutants new_lesson peers record tests"
CLUTTER = shutil.ignore_patterns("__pycache__", "templates")
ANSWERS = shutil.ignore_patterns("__pycache__", "homework*", "solutions*")


def released() -> list[Lesson]:
    chosen = settings().release
    if chosen == []:
        raise CourseError("`release` in instructor/settings.toml names no lesson. Name one.")
    return [find_lesson(number) for number in chosen or numbers()]


def write_handout(target: Path, lessons: list[Lesson]) -> None:
    for name in (*FILES, *BUILDING_BLOCKS):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, target / name)
    shutil.copytree(ROOT / "grader/templates/handout", target, ignore=CLUTTER, dirs_exist_ok=True)
    shutil.copytree(ROOT / "grader", target / "grader", ignore=CLUTTER)
    for name in MAINTAINERS.split():
        (target / "grader" / "commands" / f"{name}.py").unlink()

    held_back = {f"lesson{number}" for number in numbers()} - {lesson.name for lesson in lessons}

    def ignore(folder: str, names: list[str]) -> set[str]:
        return ANSWERS(folder, names) | {name for name in names if Path(name).stem in held_back}

    shutil.copytree(ROOT / "lessons", target / "lessons", ignore=ignore)
    for lesson in lessons:
        shutil.copytree(lesson.checks, target / "tests" / lesson.name, ignore=CLUTTER)
        for name in ("homework.py", stubs.SPARE_STUB):
            (target / "lessons" / lesson.name / name).write_bytes(stubs.stub(lesson).encode())
    (target / "instructor").mkdir()
    (target / "instructor" / "settings.toml").write_text(settings_for(lessons), encoding="utf-8")
    prune(target)


def settings_for(lessons: list[Lesson]) -> str:
    """What a copy must know of the instructor's settings: the points, and where checks hide."""
    hidden = [lesson.number for lesson in lessons if any(lesson.hidden_checks.rglob("test_*.py"))]
    lines = [f"hidden_checks = {json.dumps(hidden)}"]
    for lesson in lessons:
        lines += ["", f"[points.{lesson.number}]", *(f"{t.id} = {t.points}" for t in lesson.tasks)]
    return "\n".join(lines) + "\n"
