"""SmolLM2-135M-Instruct (Apache 2.0, by Hugging Face), running on llama.cpp."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import pytest
from filelock import FileLock

from tests.peers.programs import CACHE, run

HERE = Path(__file__).parent
REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
NAME = "smollm2-135m"


def model_file():
    """Downloaded and converted on first use, and kept."""
    path = CACHE / f"{NAME}.gguf"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / f"{NAME}.lock"):
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=CACHE) as folder:
                python = Path(folder, "Scripts/python.exe" if os.name == "nt" else "bin/python")
                run(sys.executable, "-m", "virtualenv", "--quiet", folder)
                run(python, "-m", "pip", "install", "-r", HERE / "converter-requirements.txt")
                run(python, HERE / "convert_model.py", REPOSITORY, path)
    return path


@contextmanager
def llama_server(log_file):
    """Yields the server's address."""
    if not (program := shutil.which("llama-server")):
        advice = "Install llama.cpp (`micromamba install -c conda-forge 'llama.cpp=*=cpu*'`)."
        pytest.fail(f"`llama-server` is not on PATH. {advice}", pytrace=False)
    command = [program, "--model", model_file(), "--alias", NAME, "--offline", "--no-webui"]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command += ["--host", "127.0.0.1", "--port", str(port), "--ctx-size", "2048"]
    # One thread, since several spin while they wait for each other on a busy machine.
    command += ["--parallel", "1", "--threads", "1", "--seed", "1", "--no-cache-prompt"]
    with log_file.open("wb") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            while not is_ready(f"http://127.0.0.1:{port}"):
                assert server.poll() is None, log_file.read_text(encoding="utf-8")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def is_ready(url):
    with suppress(httpx2.TransportError):
        return httpx2.get(f"{url}/health", trust_env=False).is_success
    return False
