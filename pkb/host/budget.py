"""A bound on what a server can spend."""

from dataclasses import dataclass

from pkb.models.errors import SamplingError


@dataclass
class Budget:
    max_calls: int
    max_tokens: int
    calls: int = 0
    tokens: int = 0

    def charge(self, tokens: int) -> None:
        """Charge a call before it is made, so that calls made side by side cannot overspend."""
        if self.calls >= self.max_calls:
            raise SamplingError(
                "budget",
                f"The server has used its limit of {self.max_calls} model calls. "
                "Raise it with --max-calls.",
            )
        if self.tokens + tokens > self.max_tokens:
            raise SamplingError(
                "budget",
                f"This request may use {tokens} tokens, and the server has "
                f"{self.max_tokens - self.tokens} left. Raise the limit with --max-tokens.",
            )
        self.calls += 1
        self.tokens += tokens

    def renew(self) -> None:
        self.calls = self.tokens = 0
