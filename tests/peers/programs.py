"""The outside programs that the peer tests need, and how to get each."""

import shutil
import subprocess
from pathlib import Path

import pytest

CACHE = Path(__file__).parents[2] / ".nox" / "peers"  # Not .cache/: Zensical empties that.
HOW_TO_GET = {
    "node": "Install Node.js 22.19 or later (`micromamba install -c conda-forge nodejs=22`).",
    "npm": "It comes with Node.js (`micromamba install -c conda-forge nodejs=22`).",
    "chromium": "Install it (`apt install chromium`, or `brew install chromium`).",
}


def find(name):
    """The program's path. A missing one fails the test: a skip would pass for proof."""
    path = shutil.which(name)
    if path is None:
        pytest.fail(f"`{name}` is not on PATH. {HOW_TO_GET[name]}", pytrace=False)
    return path


def run(*command, **options):
    """Run a command to its end and return what it printed, or fail with that."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    if done.returncode:
        words = " ".join(map(str, command))
        pytest.fail(f"{words}\nexited {done.returncode}:\n{done.stdout}{done.stderr}", False)
    return done.stdout
