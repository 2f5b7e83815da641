import pytest

from tests.pkb.notes.folders import vault_of


@pytest.fixture
def root(tmp_path):
    return tmp_path / "notes"


@pytest.fixture
def make(root):
    """Make the vault at `root` from {id: text}, or open it again as a restart would."""
    vaults = []

    def make(notes=None):
        vaults.append(vault_of(root, notes or {}))
        return vaults[-1]

    yield make
    for vault in vaults:
        vault.close()
