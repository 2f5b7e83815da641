import os

import pytest

from tests.pkb.models.provider import KEYS, serving


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch):
    """Whoever runs the tests may have real keys, and addresses, in their environment."""
    ours = ("OPENAI_", "ANTHROPIC_", "OPENROUTER_", "PKB_LOCAL_", "PKB_CATALOGUE")
    for name in [name for name in os.environ if name.startswith(ours)]:
        monkeypatch.delenv(name)


@pytest.fixture
def provider(no_real_keys, monkeypatch):
    for name, key in KEYS.items():
        monkeypatch.setenv(name, key)
    with serving() as provider:
        yield provider
