"""The three lists of lessons: in the navigation, on the home page, and in the course map."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

Manifests = dict[str, dict[str, Any]]  # By lesson number, such as "07".

REGION = re.compile(r"(BEGIN lessons.*\n)(?:.*\n)*?(.*END lessons)")


def listings(root: Path) -> dict[Path, str]:
    """Each file that lists the lessons, with the text that it should hold."""
    lessons = {
        path.parent.name.removeprefix("lesson"): tomllib.loads(path.read_text("utf-8-sig"))
        for path in sorted(root.glob("lessons/lesson*/lesson.toml"))
        if path.with_name("index.md").exists()
    }
    lists = {
        root / "mkdocs.yml": _navigation(lessons),
        root / "lessons" / "index.md": _cards(lessons),
        root / "lessons" / "guide" / "course-map.md": _course_map(lessons),
    }
    return {path: _with_list(path, text) for path, text in lists.items()}


def update(root: Path) -> None:
    """Bring the lists up to date with the lessons that are in `root`."""
    for path, text in listings(root).items():
        if path.read_text("utf-8") != text:
            path.write_text(text, encoding="utf-8", newline="\n")


def _with_list(path: Path, lessons: str) -> str:
    return REGION.sub(lambda found: found[1] + lessons + found[2], path.read_text("utf-8"))


def _navigation(lessons: Manifests) -> str:
    lines = []
    for number, lesson in lessons.items():
        title = json.dumps(f"{number} · {lesson['title']}".replace("`", ""), ensure_ascii=False)
        lines.append(f"      - {title}: lesson{number}/index.md\n")
    return "".join(lines)


def _cards(lessons: Manifests) -> str:
    cards = [
        f"- [<span>{number}</span> {lesson['title']}](lesson{number}/index.md)\n"
        for number, lesson in lessons.items()
    ]
    return f"\n{''.join(cards)}\n"


def _course_map(lessons: Manifests) -> str:
    hours = sum(lesson["minutes"] for lesson in lessons.values()) / 60
    tasks = sum(len(lesson["task"]) for lesson in lessons.values())
    totals = f"Lessons: **{len(lessons)}** · graded tasks: **{tasks}** · hours: **{hours:.0f}**"
    entries = "".join(_entry(number, lessons) for number in lessons)
    return f'\n{totals}\n\n<div class="course-map" markdown>\n\n{entries}</div>\n\n'


def _entry(number: str, lessons: Manifests) -> str:
    lesson = lessons[number]
    earlier = ", ".join(
        f'[{each}](../lesson{each}/index.md "{lessons[each]["title"]}")'
        if each in lessons
        else each
        for each in lesson["prerequisites"]
    )
    facts = [
        f"{lesson['minutes']} minutes",
        f"{len(lesson['task'])} tasks",
        f"builds on {earlier}" if earlier else "needs only Python",
        f"`nox -s lesson{number}`",
    ]
    return (
        f"- <span>{number}</span> **[{lesson['title']}](../lesson{number}/index.md)**\n\n"
        f"    {' '.join(lesson['summary'].split())}\n\n"
        f"    {' · '.join(facts)}\n\n"
    )
