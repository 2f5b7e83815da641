"""Build the site from a copy of the course, so that tests leave the working tree alone."""

import os
import shutil
import subprocess
import sys

from grader.course import ROOT

BUILDERS = ["mkdocs", "zensical"]


def copy_course(root):
    """Copy everything that a page might include."""
    skipped = shutil.ignore_patterns("__pycache__", "node_modules")
    for name in ("lessons", "solutions", "pkb", "grader", "tests"):
        if (ROOT / name).exists():
            shutil.copytree(ROOT / name, root / name, ignore=skipped)
    for name in ("mkdocs.yml", "pyproject.toml", "noxfile.py"):
        shutil.copy(ROOT / name, root)
    return root


def try_build(root, builder):
    """Run `nox -s site` as the copy at `root` has it."""
    return subprocess.run(
        [sys.executable, "-X", "utf8", "-m", "grader", "site", "--builder", builder],
        cwd=root,
        env=os.environ | {"SITE_URL": ""},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def build(root, builder):
    done = try_build(root, builder)
    assert done.returncode == 0, done.stdout
    return root / "site"
