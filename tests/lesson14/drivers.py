"""Files, workers and a real process for the student's server. This runs in their process."""

import os
import re
import sys
import tarfile
import tempfile
import zipfile
from contextlib import chdir, contextmanager
from pathlib import Path
from types import ModuleType

from mcp import StdioServerParameters, stdio_client
from pydantic import ValidationError

from grader.student import bridge
from pkb.host.wire import in_memory


async def scratch(homework, files):
    """Make a new folder that holds `files`, a dict from path to text, and return its path."""
    root = Path(tempfile.mkdtemp()).resolve()
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    return str(root)


async def look(homework, root, name):
    """A file's text, permissions and inode, or None if there is nothing of that name."""
    path = Path(root, name)
    if not path.exists():
        return None
    text = path.read_bytes().decode(errors="replace") if path.is_file() else ""
    status = path.stat()
    return {"text": text, "mode": status.st_mode & 0o777, "inode": status.st_ino}


@contextmanager
def started_in(root, **variables):
    """As if started from `root`, by a user whose home is `root/home`."""
    before = dict(os.environ)
    os.environ.pop("PKB_VAULT", None)
    os.environ.update(variables, HOME=f"{root}/home", USERPROFILE=f"{root}/home")
    umask = os.umask(0o022)
    try:
        with chdir(root):
            yield
    finally:
        os.umask(umask)
        os.environ.clear()
        os.environ.update(before)


async def find_vault(homework, root, option, variables):
    with started_in(root, **variables):
        try:
            return {"found": str(homework.find_vault(option))}
        except homework.SetupError as error:
            return {"error": str(error)}


async def build_package(homework, root, version, strays):
    """Build a wheel and an sdist, after setting `__version__` and leaving some files about."""
    from hatchling.builders.sdist import SdistBuilder
    from hatchling.builders.wheel import WheelBuilder

    homework.package(project := Path(root, "project"))
    module = project / "my_notes.py"
    source = re.sub(
        r"(?m)^__version__ = .*", f'__version__ = "{version}"', module.read_text("utf-8")
    )
    module.write_text(source, "utf-8")
    for name in strays:
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text("private", "utf-8")
    try:
        (wheel,) = WheelBuilder(str(project)).build(directory=root, versions=["standard"])
        sdists = list(SdistBuilder(str(project)).build(directory=root)) if strays else []
    except Exception as error:
        return {"error": str(error)}
    built = {"pyproject": (project / "pyproject.toml").read_text("utf-8"), "sdist": []}
    with zipfile.ZipFile(wheel) as archive:
        built["wheel"] = archive.namelist()
        for name in archive.namelist():
            if name.endswith(("/METADATA", "/entry_points.txt")):
                built[name.rpartition("/")[2]] = archive.read(name).decode()
    for sdist in sdists:
        with tarfile.open(sdist) as archive:
            built["sdist"] = [name.partition("/")[2] for name in archive.getnames()]
    return built


@contextmanager
def racing(key_file, rival_key):
    """Another worker makes the key file just as this one first opens a file to write."""
    armed = [rival_key] if rival_key else []

    def rival(event, arguments):
        if armed and event == "open" and arguments[2] & os.O_CREAT:
            key = armed.pop()
            if not key_file.exists():
                key_file.write_text(key, "utf-8")

    if armed:
        sys.addaudithook(rival)  # A hook cannot be removed, only disarmed.
    try:
        yield
    finally:
        armed.clear()


async def worker(homework, line, notes, root, key_file, rival_key=None):
    """Serve from a fresh copy of the module, since real workers share no variable."""
    module = ModuleType("homework")
    module.__file__ = homework.__file__
    shown_as = homework.build.__code__.co_filename
    exec(compile(Path(homework.__file__).read_bytes(), shown_as, "exec"), vars(module))
    with started_in(root), racing(Path(root, key_file), rival_key):
        security = module.state_security(Path(root, key_file))
    await bridge.carry(line, in_memory(module.build(notes, security)))


async def load_keys(homework, root, key_file):
    """The message of the SetupError, if there is one."""
    with started_in(root):
        try:
            homework.state_security(Path(root, key_file))
        except homework.SetupError as error:
            return str(error)
    return None


async def install(homework, root, config_file, vault):
    """The message of the SetupError, if there is one. `vault` is relative to `root`."""
    with started_in(root):
        try:
            homework.install(Path(root, config_file), Path(vault))
        except homework.SetupError as error:
            return str(error)
    return None


async def python(homework):
    return sys.executable


async def launch(homework, line, entry, folder):
    """Start an entry from `folder`, as a host does. Returns the end of the server's stderr."""
    server = StdioServerParameters(
        command=entry["command"], args=entry["args"], env=entry.get("env"), cwd=folder
    )
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as stderr:
        try:
            await bridge.carry(line, stdio_client(server, stderr))
        except* ValidationError:
            stderr.write("(It also wrote a line to stdout that is not an MCP message.)")
        stderr.seek(0)
        return stderr.read()[-400:]
