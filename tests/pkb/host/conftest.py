import logging

import pytest
from click.testing import CliRunner

from pkb.cli import main
from pkb.host.wire import MODES
from tests.pkb.models.fixtures import no_real_keys, provider  # noqa: F401


@pytest.fixture(params=list(MODES))
def era(request):
    return request.param


@pytest.fixture
def pkb(monkeypatch):
    """Run the command in this process, with no terminal."""
    monkeypatch.setattr(logging.root, "handlers", [])  # The command takes over logging.
    monkeypatch.setattr(logging.root, "level", logging.root.level)

    def run(*words, typed=None):
        return CliRunner().invoke(main, list(map(str, words)), typed, catch_exceptions=False)

    return run
