import time
from contextlib import asynccontextmanager

import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from grader.checking import check, expect, http
from tests.lesson09 import drivers
from tests.lesson09.visitor import EXPORT, READ, WRITE, Visitor

KEY, OTHER_KEY = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
PEM = KEY.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()
DAY = 24 * 60 * 60


@asynccontextmanager
async def issuing(homework, made):
    """A visitor, and the claims of a good token."""
    issuer = f"https://{made.word()}.example"
    async with http.serve(homework, drivers.serve_with_jwts, issuer, PEM) as web:
        visitor = Visitor(homework, made, web, {})
        yield (
            visitor,
            {
                "iss": issuer,
                "aud": visitor.url,
                "exp": int(time.time()) + DAY,
                "sub": made.word(),
                "client_id": made.word(),
                "scope": READ,
            },
        )


def signed(claims, key=KEY, **changes):
    """A change to None leaves the claim out."""
    kept = {name: value for name, value in (claims | changes).items() if value is not None}
    return jwt.encode(kept, key, "ES256")


async def expect_status(visitor, wanted, token, described, why=None):
    visitor.show(token)
    status = await visitor.knock()
    expect(status == wanted, f"{described} got {status}; expected {wanted}.", why=why)


@check(
    "verify_token",
    "a token that the issuer signed gets in, and a forged one gets a 401",
    why="Anyone can write claims. Only the signature shows that the issuer did.",
    read="What makes a token good",
)
async def test_signature(homework, made):
    async with issuing(homework, made) as (visitor, claims):
        await expect_status(
            visitor,
            200,
            signed(claims),
            "A good token",
            why="The SDK refuses unless it gets an AccessToken whose `resource` is our URL. If you "
            "return None, print the exception to see what PyJWT objects to.",
        )
        await expect_status(
            visitor, 401, signed(claims, OTHER_KEY), "A token signed by another key"
        )
        await expect_status(visitor, 401, jwt.encode(claims, None, "none"), "An unsigned token")


@check(
    "verify_token",
    "tools learn the token's client, user and scopes",
    why="Every later decision about the caller is made from the AccessToken that you return.",
    read="Task 2: verify_token",
)
async def test_identity(homework, made):
    scopes = made.random.sample([READ, WRITE, EXPORT], 2)
    async with issuing(homework, made) as (visitor, claims):
        visitor.show(signed(claims, scope=" ".join(scopes)))
        async with visitor.client() as client:
            seen = (await client.call("whoami")).data
            for field, claim in (("client_id", "client_id"), ("subject", "sub")):
                expect(
                    seen[field] == claims[claim],
                    f"The token's {claim} is {claims[claim]!r}, but whoami saw the {field} "
                    f"{seen[field]!r}.",
                )
            expect(
                sorted(seen["scopes"]) == sorted(scopes),
                f"The token grants two scopes, {scopes}, but whoami saw {seen['scopes']}.",
            )
            visitor.show(signed(claims, scope=None))
            seen = (await client.call("whoami")).data
            expect(not seen["scopes"], f"With no scope claim, whoami saw {seen['scopes']}.")


@check(
    "verify_token",
    "an expired token gets a 401, and so does one that never expires",
    why="Tokens leak, and expiry is what limits the harm. PyJWT tests `exp` only if it is there.",
    read="What makes a token good",
)
async def test_expiry(homework, made):
    async with issuing(homework, made) as (visitor, claims):
        yesterday = int(time.time()) - DAY
        await expect_status(visitor, 401, signed(claims, exp=yesterday), "An expired token")
        await expect_status(visitor, 401, signed(claims, exp=None), "A token with no expiry")


@check(
    "verify_token",
    "a token must be from our issuer, and have us among its audience",
    why="One key may sign for many servers. Any of them could replay its users' tokens to you.",
    read="What makes a token good",
)
async def test_issuer_and_audience(homework, made):
    other = f"https://{made.word()}.example"
    async with issuing(homework, made) as (visitor, claims):
        await expect_status(visitor, 401, signed(claims, aud=other), "A token for another server")
        await expect_status(visitor, 401, signed(claims, aud=None), "A token with no audience")
        await expect_status(visitor, 401, signed(claims, iss=other), "A token from another issuer")
        await expect_status(
            visitor,
            200,
            signed(claims, aud=[other, visitor.url]),
            "A token for two servers, ours among them,",
            why="`aud` may be a list. What counts is that we are in it.",
        )


@check(
    "verify_token",
    "nonsense gets a 401, and so does a token that names no user or no client",
    why="Anyone can send any header. A 401 tells a client to sign in again; a crash does not.",
    read="Task 2: verify_token",
)
async def test_nonsense(homework, made):
    async with issuing(homework, made) as (visitor, claims):
        await expect_status(visitor, 401, made.word(), "A token that is not a JWT")
        for claim in ("sub", "client_id"):
            token = signed(claims, **{claim: None})
            await expect_status(visitor, 401, token, f"A token with no {claim}")
