import pytest

from pkb.web.app import MAX_MESSAGE_BYTES, MAX_SIGN_IN_BYTES
from tests.pkb.web.messages import ACCEPT, ERAS, SUMMARY, bearer, connect
from tests.pkb.web.serving import serving

PATHS = ["/mcp", "/health", "/metrics", "/consent", "/token", "/exports/x.zip"]


@pytest.mark.parametrize("era", ERAS)
async def test_a_call_samples_and_shows_a_form(pkb, token, era):
    async with connect(pkb.url, era, token, title=f"Summary {era}") as client:
        assert client.protocol_version == era
        result = await client.call_tool("summarize_and_save", {"note_id": "garden/tomatoes"})
    saved = result.content[0].text.removeprefix("saved: ")
    assert SUMMARY in (pkb.vault / f"{saved}.md").read_text(encoding="utf-8")


def test_health_needs_no_token(pkb):
    assert pkb.http.get(f"{pkb.base}/health").json() == {"status": "ok"}


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(
    ("header", "status"),
    [
        ({"Host": "rebound.example"}, 421),
        ({"Host": "localhost.rebound.example:80"}, 421),
        ({"Origin": "https://page.example"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_every_path_checks_host_and_origin(pkb, token, path, header, status):
    reply = pkb.http.post(pkb.base + path, headers=header | bearer(token))
    assert reply.status_code == status
    assert next(iter(header)) in reply.json()["error"]["message"]


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(
    ("path", "limit"), [("/mcp", MAX_MESSAGE_BYTES), ("/register", MAX_SIGN_IN_BYTES)]
)
def test_a_body_over_the_limit_is_refused(pkb, token, path, limit, chunked):
    body = b" " * (limit + 1)
    content = iter([body]) if chunked else body
    reply = pkb.http.post(pkb.base + path, content=content, headers=bearer(token))
    assert reply.status_code == 413
    assert f"{limit:,} bytes" in reply.json()["error"]["message"]


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"\xff", b"7", b"[" * 5000, b'{"method": 1}', b'{"method": "ping", "params": []}'],
    ids=lambda body: repr(body[:20]),
)
def test_a_malformed_body_is_a_400(pkb, token, body):
    headers = {**ACCEPT, **bearer(token), "Content-Type": "application/json"}
    assert pkb.http.post(pkb.url, content=body, headers=headers).status_code == 400


async def test_no_auth_needs_no_token_and_has_no_export(tmp_path):
    with serving(tmp_path, "--no-auth", "--read-only") as pkb:
        for era in ERAS:
            async with connect(pkb.url, era) as client:
                tools = {tool.name for tool in (await client.list_tools()).tools}
                note = await client.call_tool("read_note", {"note_id": "garden/tiny"})
            assert "Sow in May." in note.content[0].text
            assert not tools & {"export_notes", "write_note"}
        assert pkb.call("export_notes").json()["result"]["isError"]
        assert pkb.http.get(f"{pkb.base}/exports/x.zip").status_code == 404
        assert pkb.send("tools/list", headers={"Host": "rebound.example"}).status_code == 421
