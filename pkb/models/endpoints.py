"""The settings of the strategies that call an HTTP API."""

import ipaddress
from collections.abc import Mapping
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field, HttpUrl, SecretStr

from pkb.models.strategy import Settings


def _fit_for_a_header(key: SecretStr) -> SecretStr:
    """Refuse here what the HTTP library would refuse later, in an error that quotes the key."""
    text = key.get_secret_value().strip()
    if not (text and text.isascii() and text.isprintable()):
        raise ValueError("A key is one line of ASCII. Copy it again")
    return SecretStr(text)


def _fit_to_show(url: HttpUrl) -> HttpUrl:
    if url.username or url.password or url.query:
        raise ValueError("Errors show the address, so it may hold no password and no query")
    return url


Key = Annotated[SecretStr, AfterValidator(_fit_for_a_header)]
Address = Annotated[HttpUrl, AfterValidator(_fit_to_show)]


class Endpoint(Settings):
    api_key: Key
    base_url: Address
    timeout: float = Field(default=120, gt=0, allow_inf_nan=False)  # Seconds, retries included.
    retries: int = Field(default=2, ge=0)

    @property
    def on_this_machine(self) -> bool:
        host = (self.base_url.host or "").strip("[]")
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"


class OpenAI(Endpoint):
    environment: ClassVar[Mapping[str, str]] = {
        "api_key": "OPENAI_API_KEY",
        "base_url": "OPENAI_BASE_URL",
    }
    base_url: Address = HttpUrl("https://api.openai.com/v1")


class Anthropic(Endpoint):
    environment: ClassVar[Mapping[str, str]] = {
        "api_key": "ANTHROPIC_API_KEY",
        "base_url": "ANTHROPIC_BASE_URL",
    }
    base_url: Address = HttpUrl("https://api.anthropic.com")


class OpenRouter(Endpoint):
    environment: ClassVar[Mapping[str, str]] = {"api_key": "OPENROUTER_API_KEY"}
    base_url: Address = HttpUrl("https://openrouter.ai/api/v1")


class Local(Endpoint):
    environment: ClassVar[Mapping[str, str]] = {"api_key": "PKB_LOCAL_API_KEY"}
    # Given no key at all, the SDK would send this server OPENAI_API_KEY.
    api_key: Key = SecretStr("no-key-needed")

    @property
    def paid(self) -> bool:
        return not self.on_this_machine  # Many paid services speak this API too.
