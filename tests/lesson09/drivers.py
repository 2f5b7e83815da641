"""Put the student's app under uvicorn. This runs in the student's process."""

from types import SimpleNamespace

from mcp.server.auth.provider import AccessToken

from grader.student.http import start

ISSUER = "https://login.example"


async def serve(homework, origin, notes, verify, url=None, web_apps=()):
    """The check's `verify` stands in for the student's verifier, which is a task of its own."""
    url = url or f"{origin}/mcp"

    async def verify_token(token):
        scopes = await verify(token)
        if scopes is None:
            return None
        return AccessToken(token=token, client_id="grader", scopes=scopes, resource=url)

    server = homework.build(notes, url, ISSUER, SimpleNamespace(verify_token=verify_token))
    return await start(homework.http_app(server, url, list(web_apps)))


async def serve_with_jwts(homework, origin, issuer, public_key):
    url = f"{origin}/mcp"
    server = homework.build({}, url, issuer, homework.JwtVerifier(issuer, public_key, url))
    return await start(homework.http_app(server, url, []))
