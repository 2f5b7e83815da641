"""The whole site, a handout's site and a new lesson, with both builders."""

import json
import re
import shutil

import pytest

from grader import course
from grader.course import ROOT, shown
from grader.labs.catalogue import CASES
from grader.site import contents
from grader.site.pruning import prune
from tests.site.building import BUILDERS, build, copy_course, try_build

LOADED = re.compile(r'<(?:script|img|iframe|link)\b[^>]*\b(?:src|href)="((?:https?:)?//[^"]*)"')


def text(path):
    return path.read_text(encoding="utf-8")


def test_the_lists_of_lessons_are_current():
    for path, wanted in contents.wanted(ROOT).items():
        assert text(path) == wanted, f"{shown(path)} is stale. Run: nox -s site"


@pytest.mark.parametrize("builder", BUILDERS)
def test_the_site(builder, tmp_path):
    site = build(copy_course(tmp_path), builder)

    assert not [path for path in site.rglob("*") if path.suffix in (".py", ".pyc", ".toml")]
    pages = {
        path.parent.relative_to(site).as_posix(): text(path) for path in site.rglob("index.html")
    }
    for name, page in pages.items():
        assert not LOADED.findall(page), name
    for case in CASES:
        assert f"nox -s lab -- --case {case} --show-sequence" in pages["guide/trace-lab"]

    [index] = site.glob("**/search*.json")
    entries = json.loads(text(index))
    searchable = {entry["location"] for entry in entries.get("docs") or entries["items"]}
    assert not [location for location in searchable if "solutions/" in location]
    assert "this happens outside MCP" not in text(index)
    for lesson in course.lessons():
        assert any(location.startswith(f"{lesson.name}/") for location in searchable)
        assert f'href="{lesson.name}/"' in pages["."].replace('href="./', 'href="')
        assert 'class="trace"' in pages[lesson.name]
        if solutions := pages.get(f"{lesson.name}/solutions"):
            assert 'href="solutions/"' in pages[lesson.name]
            assert not re.search(r"<details[^>]* open", solutions)


@pytest.mark.parametrize("builder", BUILDERS)
def test_a_handout_with_one_lesson(builder, tmp_path):
    root = copy_course(tmp_path)
    for folder in root.glob("lessons/lesson*"):
        (folder / "solutions.md").unlink(missing_ok=True)
        if folder.name != "lesson07":
            shutil.rmtree(folder)
    for left_out in ("solutions", "pkb/tools", "pkb/notes", "tests"):
        shutil.rmtree(root / left_out, ignore_errors=True)
    for guide in ("pkb", "host", "models", "http", "instructors"):
        (root / f"lessons/guide/{guide}.md").unlink(missing_ok=True)
    prune(root)

    site = build(root, builder)
    assert [path.name for path in site.glob("lesson*")] == ["lesson07"]
    assert "solutions/" not in text(site / "lesson07/index.html")
    assert "Using pkb" not in text(root / "mkdocs.yml")
    assert "Taught in lesson 12." in text(site / "guide/trace-lab/index.html")


def test_a_new_lesson_is_listed_without_an_edit_and_its_dead_link_fails_the_build(tmp_path):
    root = copy_course(tmp_path)
    for folder in root.glob("lessons/lesson*"):  # Only to make the build quick.
        shutil.rmtree(folder)
    prune(root)
    lesson = root / "lessons/lesson15"
    lesson.mkdir()
    manifest = 'title = "Tasks: a \\"first\\" look"\nsummary = "New."\nminutes = 45\n'
    task = '[[task]]\nid = "a"\ntitle = "a"\npoints = 1\n'
    (lesson / "lesson.toml").write_text(manifest + task, encoding="utf-8")
    (lesson / "index.md").write_text("# 15\n\n[Gone](gone.md)\n", encoding="utf-8")

    done = try_build(root, "mkdocs")
    assert done.returncode != 0
    assert "gone.md" in done.stdout
    assert '15 · Tasks: a "first" look' in text(root / "site/lesson15/index.html")
    assert "45 minutes" in text(root / "site/guide/course-map/index.html")
