import pytest
from mcp import Client

from pkb.host.wire import MODES, in_memory
from pkb.server import build
from tests.pkb.notes.folders import vault_of


@pytest.fixture(params=MODES)
def era(request):
    return request.param


@pytest.fixture
def root(tmp_path):
    return tmp_path / "notes"


@pytest.fixture
def connect(root, era):
    """A client, yet to be opened, of a server on {id: text}. It exchanges real frames."""

    def connect(notes, host=None, *, message_handler=None, **options):
        server = build(vault_of(root, notes), log_level=None, **options)
        callbacks = host.callbacks if host else {}
        transport = in_memory(server)
        return Client(transport, mode=MODES[era], message_handler=message_handler, **callbacks)

    return connect
