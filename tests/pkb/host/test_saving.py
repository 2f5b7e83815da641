import threading
import tracemalloc
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx2
import pytest
from mcp import MCPError

from pkb.host.errors import HostError
from pkb.host.remote import Remote
from pkb.host.saving import save_link
from tests.pkb.host.demanding_server import build
from tests.pkb.host.person import Person, connect

MEGABYTE = bytes(2**20)


@pytest.fixture
def files(monkeypatch):
    """Serves 32 MB at /whole, and hangs up half way through /broken."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.tokens.append(self.headers["Authorization"])
            megabytes = {"/whole": 32, "/broken": 16}.get(self.path, 0)
            self.send_response(200 if megabytes else 404)
            self.send_header("Content-Length", str(32 * len(MEGABYTE)))
            self.end_headers()
            for _ in range(megabytes):
                self.wfile.write(MEGABYTE)

        def log_message(self, *arguments):
            pass

    monkeypatch.setenv("TOKEN", "secret")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.tokens, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


async def save(link, path, server_url=None):
    remote = Remote(server_url, "TOKEN", interactive=False) if server_url else None
    async with connect(build(), Person()) as connection:
        result = await connection.call("link", {"uri": link})
        return await save_link(result, path, connection.client, remote)


async def test_a_resource_is_saved_byte_for_byte(tmp_path):
    await save("data://bytes", tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == bytes(range(256))


async def test_a_download_carries_the_token_and_is_never_held_whole(files, tmp_path):
    tracemalloc.start()
    try:
        size = await save(f"{files.url}/whole", tmp_path / "out", f"{files.url}/mcp")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (size, files.tokens) == (32 * len(MEGABYTE), ["Bearer secret"])
    assert peak < size / 2


@pytest.mark.parametrize(("path", "error"), [("broken", httpx2.HTTPError), ("gone", HostError)])
async def test_a_failed_download_leaves_nothing(files, tmp_path, path, error):
    with pytest.raises(error):
        await save(f"{files.url}/{path}", tmp_path / "out", f"{files.url}/mcp")
    assert list(tmp_path.iterdir()) == []


async def test_a_link_to_another_address_is_not_fetched(files, provider, tmp_path):
    with pytest.raises(MCPError):
        await save(f"{files.url}/whole", tmp_path / "out", f"{provider.url}/mcp")
    assert files.tokens == []
