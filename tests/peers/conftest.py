"""Outside programs for the peer tests. What a registry can supply is installed on first use."""

import json
import os
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from playwright.sync_api import sync_playwright

from tests.peers.programs import CACHE, HOW_TO_GET, find, run

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def node():
    """The path of a Node.js that is new enough for the Inspector and the conformance suite."""
    version = run(find("node"), "--version").strip()
    if tuple(map(int, version.lstrip("v").split(".")[:2])) < (22, 19):
        pytest.fail(f"The `node` on PATH is {version}. {HOW_TO_GET['node']}", pytrace=False)
    return find("node")


@pytest.fixture(scope="session")
def node_modules(node):
    """The folder that holds the packages of package.json. Scripts beside it can import them."""
    folder, wanted = HERE / "node_modules", (HERE / "package.json").read_bytes()
    installed = folder / ".installed.json"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "npm.lock"):
        if not installed.exists() or installed.read_bytes() != wanted:
            run(
                find("npm"),
                "install",
                "--no-package-lock",
                "--ignore-scripts",
                "--no-audit",
                cwd=HERE,
            )
            installed.write_bytes(wanted)
    return folder


@pytest.fixture(scope="module")
def browser():
    """Chromium, through Playwright's sync API.

    That API keeps an event loop running on this thread, so no async test can run until the browser
    is closed. Hence one browser per module: keep the tests of such a module synchronous.
    """
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=find("chromium"), args=quiet)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def python_with_mcp_1():
    """A Python that has the last 1.x SDK, which cannot share an environment with ours."""
    folder = CACHE / "mcp-1.30"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "mcp-1.30.lock"):
        if not (python.exists() and (folder / "installed").exists()):
            run(sys.executable, "-m", "venv", "--clear", "--without-pip", folder)
            run(sys.executable, "-m", "pip", "--python", python, "install", "mcp==1.30.0")
            (folder / "installed").touch()
    return python


@pytest.fixture(scope="session")
def npm_command(node, node_modules):
    """Gives the command line of a program in a package, on any system."""

    def command(package, program):
        folder = node_modules / package
        programs = json.loads((folder / "package.json").read_text(encoding="utf-8"))["bin"]
        return [node, folder / programs[program]]

    return command
