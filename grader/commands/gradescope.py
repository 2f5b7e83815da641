"""`nox -s gradescope`"""

import zipfile
from pathlib import Path

import click

from grader import stubs
from grader.course import ROOT, CourseError, find_lesson, lessons
from grader.handout import settings_for
from grader.student import BUILDING_BLOCKS


@click.command()
@click.argument("names", nargs=-1, metavar="[NN]...")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default="dist")
def command(names: tuple[str, ...], out: Path) -> None:
    """Build an autograder zip for each lesson named, or for every lesson."""
    for lesson in map(find_lesson, names) if names else lessons():
        files = [ROOT / "requirements.txt", lesson.folder / "lesson.toml"]
        files += [ROOT / block for block in BUILDING_BLOCKS]
        for folder in (ROOT / "grader", lesson.checks, lesson.hidden_checks):
            files += [p for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts]
        path = out / f"autograder-{lesson.name}.zip"
        try:
            out.mkdir(parents=True, exist_ok=True)
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for file in files:
                    archive.write(file, file.relative_to(ROOT))
                archive.writestr(f"lessons/{lesson.name}/{stubs.SPARE_STUB}", stubs.stub(lesson))
                archive.writestr("instructor/settings.toml", settings_for([lesson]))
                for script in ("setup.sh", "run_autograder"):
                    entry = zipfile.ZipInfo(script)
                    entry.create_system, entry.external_attr = 3, 0o100755 << 16  # Executable.
                    archive.writestr(entry, (ROOT / "grader" / "gradescope" / script).read_bytes())
        except OSError as error:
            raise CourseError(f"Cannot write {path}: {error.strerror}.") from None
        click.echo(f"{path}: set the assignment to {sum(t.points for t in lesson.tasks):g} points")
