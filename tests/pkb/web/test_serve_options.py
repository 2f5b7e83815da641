import socket
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from pkb.cli import main
from pkb.web.run import listen

HTTP, ISSUER = ["--http", "0"], ["--issuer", "https://id.example"]
PUBLIC = ["--public-url", "https://notes.example"]


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--no-auth"], "Add --http PORT"),
        (["--workers", "2"], "Add --http PORT"),
        ([*HTTP, "--no-auth", "--host", "0.0.0.0"], "loopback only"),
        ([*HTTP, "--no-auth", "--host", ""], "loopback only"),
        ([*HTTP, "--no-auth", *PUBLIC], "loopback only"),
        ([*HTTP, "--no-auth", *ISSUER], "Drop one"),
        ([*HTTP, "--host", "::"], "Add --issuer"),
        ([*HTTP, *PUBLIC], "Add --issuer"),
        ([*HTTP, *ISSUER, "--host", "0.0.0.0"], "--public-url"),
        ([*HTTP, "--issuer", "http://id.example"], "https://"),
        ([*HTTP, "--issuer", "id.example"], "https://"),
        ([*HTTP, *ISSUER, "--public-url", "http://notes.example"], "https://"),
        ([*HTTP, *ISSUER, "--public-url", "https://example.com/notes"], "host of its own"),
    ],
)
def test_an_unsafe_or_senseless_combination_is_refused(tmp_path, monkeypatch, options, advice):
    # If a check were lost, this test must fail rather than open a port or call the issuer.
    monkeypatch.setattr("pkb.web.run.serve_http", lambda *args, **kwargs: sys.exit(99))
    result = CliRunner().invoke(main, ["serve", "--vault", str(tmp_path), *options])
    assert result.exit_code == 2
    assert advice in result.output


def test_a_port_in_use_is_a_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(click.ClickException, match=f"{port}.*Choose another"):
            listen("127.0.0.1", port)


def test_help_does_not_import_the_sdk():
    command = [sys.executable, "-X", "importtime", "-m", "pkb", "serve", "--help"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert "--http PORT" in done.stdout
    assert " mcp" not in done.stderr
