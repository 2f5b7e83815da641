"""Trust in an outside authorization server: find its keys, and follow them as they change."""

from urllib.parse import urlsplit

import anyio
import anyio.to_thread
import httpx2
import jwt

from pkb.web.addresses import is_secure
from pkb.web.settings import OutsideIssuer
from pkb.web.tokens import Verifier

# Public-key algorithms only. With a shared-secret one, the published key would sign as well.
ALGORITHMS = [
    "EdDSA",
    *(f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)),
]


class DiscoveryError(Exception):
    """The issuer's metadata is missing or cannot be trusted."""


def discover(url: str) -> OutsideIssuer:
    """Read the issuer's metadata, from the places where MCP clients look for it."""
    parts = urlsplit(url.rstrip("/"))
    origin = f"{parts.scheme}://{parts.netloc}"
    for place in (
        f"{origin}/.well-known/oauth-authorization-server{parts.path}",
        f"{origin}/.well-known/openid-configuration{parts.path}",
        f"{origin}{parts.path}/.well-known/openid-configuration",
    ):
        try:
            metadata = httpx2.get(place, timeout=10).raise_for_status().json()
            issuer = OutsideIssuer(str(metadata["issuer"]), str(metadata["jwks_uri"]))
        except (httpx2.TransportError, httpx2.InvalidURL) as error:
            raise DiscoveryError(f"Cannot reach {url} ({error}). Is it running?") from None
        except (httpx2.HTTPStatusError, ValueError, KeyError, TypeError):
            continue
        if issuer.url.rstrip("/") != url.rstrip("/"):
            raise DiscoveryError(f"{url} calls itself {issuer.url}. If you trust that, use it.")
        if not is_secure(issuer.jwks_url):
            raise DiscoveryError(f"Its keys are at {issuer.jwks_url}. Serve them over https.")
        return issuer
    raise DiscoveryError(f"{url} has no metadata with a jwks_uri. Give the `iss` of its tokens.")


def outside_verifier(issuer: OutsideIssuer, audiences: list[str]) -> Verifier:
    # A key that we have not seen makes it fetch the set again, at most once a second. So a new key
    # works at once, and a withdrawn one stops when the set is next fetched.
    keys = jwt.PyJWKClient(issuer.jwks_url, lifespan=300, cooldown_duration=1, timeout=5)
    one_thread = anyio.CapacityLimiter(
        1
    )  # A slow issuer must not take the threads that read notes.

    async def key_for(token: str) -> jwt.PyJWK:
        return await anyio.to_thread.run_sync(
            keys.get_signing_key_from_jwt, token, limiter=one_thread
        )

    return Verifier(issuer.url, audiences, ALGORITHMS, key_for)
