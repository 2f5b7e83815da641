import copy

from pkb.host.trace import masked
from tests.site.frames import client, server


def test_equal_states_stay_equal_and_different_ones_different():
    frames = [
        server(id=1, result={"requestState": "v1.abc"}),
        client(id=2, method="tools/call", params={"requestState": "v1.abc"}),
        server(id=2, result={"requestState": "v1.xyz"}),
    ]
    original = copy.deepcopy(frames)
    first, echo, second = (frame["message"] for frame in masked(frames))
    assert first["result"]["requestState"] == echo["params"]["requestState"] == "(sealed state 1)"
    assert second["result"]["requestState"] == "(sealed state 2)"
    assert frames == original


def test_only_loopback_ports_are_masked():
    text = ["http://127.0.0.1:50123/mcp", "https://example.org:8443/ at 02:00"]
    [frame] = masked([server(id=1, result={"text": text})])
    assert frame["message"]["result"]["text"] == ["http://127.0.0.1:PORT/mcp", text[1]]
