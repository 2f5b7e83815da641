"""What a strategy is: typed settings, and a function that has a model answer a request."""

import importlib.util
import os
import sys
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from mcp.types import CreateMessageRequestParams, CreateMessageResult, CreateMessageResultWithTools
from pydantic import BaseModel, ConfigDict, SecretStr, ValidationError

from pkb.models.catalogue import Model
from pkb.models.errors import ConfigurationError

Reply = CreateMessageResult | CreateMessageResultWithTools


class Settings(BaseModel):
    """A strategy's configuration. Subclass it, and give a key the type `SecretStr`."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    # Fields to read from the environment when they are not given: field name to variable.
    environment: ClassVar[Mapping[str, str]] = {}

    @property
    def paid(self) -> bool:
        """Whether a call may cost money, so that a host must ask first."""
        return True

    def without_secrets(self, text: str) -> str:
        for _, value in self:
            if isinstance(value, SecretStr) and value.get_secret_value():
                text = text.replace(value.get_secret_value(), "[key]")
        return text


S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class Definition(Generic[S]):
    """A kind of strategy, as the registry lists it."""

    name: str
    description: str
    settings: type[S]
    complete: Callable[[S, Model, CreateMessageRequestParams], Awaitable[Reply]]
    package: str | None = None  # An optional dependency that `complete` imports.

    def configure(self, config: Mapping[str, object]) -> "Strategy":
        if self.package and importlib.util.find_spec(self.package) is None:
            # pkb often has an environment of its own, which a bare `pip` would miss.
            install = f'"{sys.executable}" -m pip install {self.package}'
            raise ConfigurationError(f"The strategy {self.name} needs a package. Run: {install}")
        variables = self.settings.environment
        found = {field: os.environ[name] for field, name in variables.items() if os.getenv(name)}
        try:
            return Strategy(self, self.settings.model_validate({**found, **config}))
        except ValidationError as error:
            faults = " ".join(self._describe(fault) for fault in error.errors())
            raise ConfigurationError(f"The strategy {self.name}: {faults}") from None

    def _describe(self, fault: Mapping[str, Any]) -> str:
        """Name the field and the next step. The value is left out, since it may be a key."""
        field = str(fault["loc"][0]) if fault["loc"] else "settings"
        if fault["type"] == "extra_forbidden":
            known = ", ".join(self.settings.model_fields) or "none"
            return f"there is no setting {field}. Its settings: {known}."
        if fault["type"] != "missing":
            return f"{field} is not valid. {fault['msg'].removeprefix('Value error, ')}."
        if variable := self.settings.environment.get(field):
            return f"{field} is missing. Set the environment variable {variable}."
        option = "--base-url URL" if field == "base_url" else f"--set {field}=VALUE"
        return f"{field} is missing. Give it with {option}."


@dataclass(frozen=True)
class Strategy:
    """A definition together with its checked settings."""

    definition: Definition[Any]
    settings: Settings

    @property
    def name(self) -> str:
        return self.definition.name

    async def complete(self, model: Model, request: CreateMessageRequestParams) -> Reply:
        return await self.definition.complete(self.settings, model, request)
