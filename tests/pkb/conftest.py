import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "pkb",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("pkb")


@pytest.fixture(autouse=True)
def pkb_home(tmp_path_factory, monkeypatch):
    """Keep indexes, undo history and keys out of the real home folder."""
    home = tmp_path_factory.mktemp("pkb-home")
    monkeypatch.setenv("PKB_HOME", str(home))
    return home
