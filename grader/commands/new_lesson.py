"""`nox -s new_lesson`"""

import json
import re
import subprocess
import sys
from string import Template

import click

from grader import stubs
from grader.course import ROOT, CourseError, find_lesson, number_in, read_text, shown


@click.command()
@click.argument("name", metavar="NN")
@click.argument("title", default="A new lesson")
def command(name: str, title: str) -> None:
    """Make the three folders of a new lesson, with one working task to copy."""
    number, title = number_in(name), " ".join(title.split())
    if not re.fullmatch(r"[0-9]{2}", number):
        raise CourseError(f"A lesson's number has two digits, as in 15; {name!r} does not.")
    folders = {top: ROOT / top / f"lesson{number}" for top in ("lessons", "solutions", "tests")}
    if taken := [shown(folder) for folder in folders.values() if folder.exists()]:
        raise CourseError(f"{taken[0]} is there already. Choose another number.")
    values = {"number": number, "title": title}
    values["quoted_title"] = json.dumps(title, ensure_ascii=False)
    for top, folder in folders.items():
        folder.mkdir()
        for template in (ROOT / "grader/templates/lesson" / top).glob("*.in"):
            text = Template(read_text(template)).substitute(values)
            (folder / template.stem).write_bytes(text.encode())
    lesson = find_lesson(number)
    lesson.homework.write_bytes(stubs.stub(lesson).encode())
    subprocess.run([sys.executable, "-X", "utf8", "-m", "grader", "record", number], check=True)
    click.echo(
        f"Made {', '.join(map(shown, folders.values()))}.\n"
        f"Try it: nox -s {lesson.name} -- --solution\n"
        f"See what it still lacks: nox -s authoring -- {number}"
    )
