import pytest

from tests.pkb.web.serving import serving


@pytest.fixture(scope="session")
def pkb(tmp_path_factory):
    """One server with the default settings, for every test that does not stop it."""
    with serving(tmp_path_factory.mktemp("served")) as served:
        yield served


@pytest.fixture(scope="session")
def token(pkb):
    return pkb.token()
