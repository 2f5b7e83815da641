"""Each request goes to loopback, with the headers that a proxy in front would pass on."""

from contextlib import asynccontextmanager

from grader.checking import check, expect
from tests.lesson09.visitor import READ, visit


@asynccontextmanager
async def published_at(homework, made, url, web_apps=()):
    async with visit(homework, made, made.notes(0), url=url, web_apps=web_apps) as visitor:
        visitor.sign_in(READ)
        yield visitor


@check(
    "front_door",
    "the server answers to its public name, and to no stranger's",
    why="The Host header is the one sign of the name that the caller believes it is calling.",
    read="Host and Origin",
)
async def test_host(homework, made):
    host, other = f"{made.word()}.example", f"{made.word()}.example"
    async with published_at(homework, made, f"https://{host}/mcp") as visitor:
        status = await visitor.knock(Host=host)
        expect(status == 200, f"At https://{host}/mcp, 'Host: {host}' got {status}; expected 200.")
        status = await visitor.knock(Host=other)
        expect(status == 421, f"A stranger's name, 'Host: {other}', got {status}; expected 421.")


@check(
    "front_door",
    "a port is part of the name, and no other name will do",
    why="Another port may be another program, and browsers treat it as another site.",
    read="Host and Origin",
)
async def test_port(homework, made):
    name, port = f"{made.word()}.example", made.random.randint(8000, 8999)
    host, other, chat = f"{name}:{port}", f"{name}:{port + 1}", f"{made.word()}.example"
    async with published_at(homework, made, f"https://{host}/mcp", [f"https://{chat}"]) as visitor:
        status = await visitor.knock(Host=host)
        expect(status == 200, f"With a port in the URL, 'Host: {host}' got {status}; expected 200.")
        status = await visitor.knock(Host=other)
        expect(status == 421, f"The wrong port, 'Host: {other}', got {status}; expected 421.")
        for whose, other in (("A web app's", chat), ("This machine's", f"localhost:{port}")):
            status = await visitor.knock(Host=other)
            expect(
                status == 421,
                f"{whose} name, 'Host: {other}', got {status}; expected 421.",
                why="Host is the name that was called, and the server has one public name.",
            )


@check(
    "front_door",
    "our own pages and the listed web apps may call",
    why="A browser sends the page's origin: its scheme, host and port, and never its path.",
    read="Host and Origin",
)
async def test_trusted_pages(homework, made):
    host, chat, local = (
        f"{made.word()}.example",
        f"https://{made.word()}.example",
        "http://localhost:6274",
    )
    web_apps = [f"{chat}/chat/new", local]
    async with published_at(homework, made, f"https://{host}/mcp", web_apps) as visitor:
        for origin in (f"https://{host}", chat, local):
            status = await visitor.knock(Host=host, Origin=origin)
            expect(
                status == 200,
                f"'Origin: {origin}' is trusted, but got {status}; expected 200. The server is at "
                f"https://{host}/mcp, and web_apps is {web_apps}.",
            )


@check(
    "front_door",
    "any other page is refused with a 403",
    why="Any page that the user opens can send requests, from inside the user's own network.",
    read="Host and Origin",
)
async def test_other_pages(homework, made):
    host, chat = f"{made.word()}.example", f"{made.word()}.example"
    others = [
        f"https://{made.word()}.example",
        f"http://{chat}",
        f"https://{chat}:444",
        f"http://{host}",
        "http://localhost:6274",
    ]
    async with published_at(homework, made, f"https://{host}/mcp", [f"https://{chat}"]) as visitor:
        for origin in others:
            status = await visitor.knock(Host=host, Origin=origin)
            expect(
                status == 403,
                f"'Origin: {origin}' is not trusted, but got {status}; expected 403. The server is "
                f"at https://{host}/mcp, and the one web app is https://{chat}.",
            )
