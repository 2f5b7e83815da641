"""What the site says of its lessons: in the navigation, on the home page and in the course map.

Each list is written between the lines "BEGIN name" and "END name" of its file.
"""

import json
import re
from pathlib import Path

from grader import course
from grader.course import Lesson, read_text

# Both builders take a page out of the search index by its own front matter alone.
UNSEARCHABLE = "search:\n  exclude: true\n"


def wanted(root: Path) -> dict[Path, str]:
    """Each file that depends on which lessons there are, with the text that it should hold."""
    lessons = [each for each in course.lessons(root) if (each.folder / "index.md").exists()]
    lists = {
        root / "mkdocs.yml": {"navigation": _navigation(lessons), "facts": _facts(lessons)},
        root / "lessons/index.md": {"cards": _cards(lessons)},
        root / "lessons/guide/course-map.md": {"map": _course_map(lessons)},
    }
    files = {path: _filled(read_text(path), regions) for path, regions in lists.items()}
    for path in root.glob("lessons/lesson*/solutions.md"):
        files[path] = _unsearchable(read_text(path))
    return files


def update(root: Path) -> None:
    """Bring those files up to date with the lessons that are in `root`."""
    for path, text in wanted(root).items():
        if read_text(path) != text:
            path.write_text(text, encoding="utf-8", newline="\n")


def _filled(text: str, regions: dict[str, str]) -> str:
    region = re.compile(r"(BEGIN (\w+).*\n)(?:.*\n)*?(.*END \2)")
    return region.sub(lambda found: found[1] + regions[found[2]] + found[3], text)


def _unsearchable(page: str) -> str:
    if UNSEARCHABLE in page:
        return page
    if page.startswith("---\n"):
        return page.replace("---\n", f"---\n{UNSEARCHABLE}", 1)
    return f"---\n{UNSEARCHABLE}---\n\n{page}"


def _navigation(lessons: list[Lesson]) -> str:
    lines = []
    for lesson in lessons:
        title = f"{lesson.number} · {lesson.manifest.title}".replace("`", "")
        lines.append(f"      - {json.dumps(title, ensure_ascii=False)}: {lesson.name}/index.md\n")
    return "".join(lines)


def _facts(lessons: list[Lesson]) -> str:
    """What theme/main.html shows around each lesson's page."""
    lines = []
    for lesson in lessons:
        facts = {
            "minutes": lesson.manifest.minutes,
            "tasks": len(lesson.tasks),
            "after": [each.number for each in _earlier(lesson, lessons)],
            "solutions": (lesson.folder / "solutions.md").exists(),
        }
        lines.append(f"    {lesson.name}/: {json.dumps(facts)}\n")
    return "".join(lines)


def _cards(lessons: list[Lesson]) -> str:
    cards = [
        f"- [<span>{lesson.number}</span> {lesson.manifest.title}]({lesson.name}/index.md)\n"
        for lesson in lessons
    ]
    return f"\n{''.join(cards)}\n"


def _course_map(lessons: list[Lesson]) -> str:
    hours = sum(lesson.manifest.minutes for lesson in lessons) / 60
    tasks = sum(len(lesson.tasks) for lesson in lessons)
    entries = "".join(_entry(lesson, lessons) for lesson in lessons)
    return (
        f"\nIn all there are **{tasks} graded tasks**, for about **{hours:.0f} h** of work.\n\n"
        f'<div class="course-map" markdown>\n\n{entries}</div>\n\n'
    )


def _entry(lesson: Lesson, lessons: list[Lesson]) -> str:
    links = [f"[{each.number}](../{each.name}/index.md)" for each in _earlier(lesson, lessons)]
    facts = [
        f"{lesson.manifest.minutes} minutes",
        f"{len(lesson.tasks)} tasks",
        *([f"builds on {', '.join(links)}"] if links else []),
        f"`nox -s {lesson.name}`",
    ]
    return (
        f"- <span>{lesson.number}</span> "
        f"**[{lesson.manifest.title}](../{lesson.name}/index.md)**\n\n"
        f"    {' '.join(lesson.manifest.summary.split())}\n\n"
        f"    {' · '.join(facts)}\n\n"
    )


def _earlier(lesson: Lesson, lessons: list[Lesson]) -> list[Lesson]:
    return [each for each in lessons if each.number in lesson.manifest.prerequisites]
