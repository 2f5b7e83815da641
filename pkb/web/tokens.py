"""Is this access token genuine, current, and meant for us?"""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import jwt
from mcp.server.auth.provider import AccessToken

REMEMBER_SECONDS = 60
REMEMBER_TOKENS = 1024


@dataclass
class Verifier:
    """Checks the JWTs of one issuer, embedded or outside."""

    issuer: str
    audiences: list[str]
    algorithms: list[str]  # Ours to choose. A token that chose its own could choose "none".
    key_for: Callable[[str], Awaitable[bytes | jwt.PyJWK]]
    # A signature costs more to check than a note does to read, and every request brings one.
    checked: dict[str, tuple[float, AccessToken]] = field(default_factory=dict, repr=False)

    async def verify(self, token: str) -> AccessToken:
        """What the token grants. Raises `jwt.PyJWTError` if it grants nothing."""
        checked_at, access = self.checked.get(token, (0.0, None))
        if access is None or time.monotonic() - checked_at > REMEMBER_SECONDS:
            access = await self.decode(token)
            if len(self.checked) >= REMEMBER_TOKENS:
                self.checked.clear()
            self.checked[token] = (time.monotonic(), access)
        if (access.expires_at or 0) <= time.time():
            raise jwt.ExpiredSignatureError
        return access

    async def decode(self, token: str) -> AccessToken:
        claims = jwt.decode(
            token,
            await self.key_for(token),
            algorithms=self.algorithms,
            issuer=self.issuer,
            audience=self.audiences,
            options={"require": ["exp", "iss", "aud"]},
            leeway=30,  # For an issuer whose clock is ahead. `verify` allows none on expiry.
        )
        # RFC 9068 says `scope` and `client_id`. Several large issuers say `scp` and `azp`.
        scopes = claims.get("scope") or claims.get("scp") or ""
        return AccessToken(
            token=token,
            client_id=str(claims.get("client_id") or claims.get("azp") or claims.get("sub")),
            scopes=list(map(str, scopes)) if isinstance(scopes, list) else str(scopes).split(),
            expires_at=int(claims["exp"]),
            subject=claims.get("sub"),
            claims=claims,
        )
