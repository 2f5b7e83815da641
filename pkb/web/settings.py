"""What every worker of one `pkb serve --http` must agree on."""

import base64
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from starlette.requests import HTTPConnection


@dataclass(frozen=True)
class OutsideIssuer:
    url: str
    jwks_url: str


def new_passcode() -> str:
    """80 random bits: too many to guess, so wrong attempts need no counting."""
    letters = base64.b32encode(secrets.token_bytes(10)).decode()
    return "-".join(letters[start : start + 4] for start in range(0, len(letters), 4))


@dataclass(frozen=True)
class Settings:
    urls: tuple[str, ...]  # Where clients find us, without `/mcp`. The first is the one we show.
    folder: Path  # For this run's files, such as exports. It is removed when the run ends.
    auth: bool = True
    issuer: OutsideIssuer | None = None
    read_only: bool = False
    worker_urls: tuple[str, ...] = ()  # With several workers, where each one alone listens.
    state_key: bytes = field(default_factory=secrets.token_bytes, repr=False)
    signing_key: bytes = field(default_factory=secrets.token_bytes, repr=False)
    passcode: str = field(default_factory=new_passcode, repr=False)

    @property
    def issuer_url(self) -> str:
        return self.issuer.url if self.issuer else self.urls[0]

    @property
    def resources(self) -> list[str]:
        """Our names in OAuth: a token's audience must be one of them."""
        return [f"{url}/mcp" for url in self.urls]

    def url_for(self, request: HTTPConnection) -> str:
        """Our address as this client spells it, since to OAuth `localhost` is not `127.0.0.1`."""
        host = request.headers.get("host")
        return next((url for url in self.urls if url.endswith(f"//{host}")), self.urls[0])
