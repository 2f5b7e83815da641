"""Register, list and create strategies."""

from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from pkb.models.builtin import BUILT_IN
from pkb.models.errors import ConfigurationError
from pkb.models.strategy import Definition, Strategy

ENTRY_POINT_GROUP = "pkb.strategies"


class Registry:
    def __init__(self, *, built_in: bool = True, plug_ins: bool = True) -> None:
        self._definitions: dict[str, Definition[Any]] = {}
        # A plug-in is imported only when it is wanted, so a broken one cannot stop the others.
        found = entry_points(group=ENTRY_POINT_GROUP) if plug_ins else ()
        self._plug_ins = {entry.name: entry for entry in found}
        for definition in BUILT_IN if built_in else ():
            self.register(definition)

    def register(self, definition: Definition[Any]) -> None:
        if definition.name in self._definitions:
            raise ConfigurationError(f"There is already a strategy {definition.name}. Rename one.")
        self._definitions[definition.name] = definition

    def names(self) -> list[str]:
        return list(self._definitions | self._plug_ins)

    def definition(self, name: str) -> Definition[Any]:
        if name in self._definitions:
            return self._definitions[name]
        if name in self._plug_ins:
            return _load(self._plug_ins[name])
        known = ", ".join(self.names()) or "none is registered"
        raise ConfigurationError(f"There is no strategy {name}. Choose one of: {known}.")

    def create(self, name: str, config: Mapping[str, object] | None = None) -> Strategy:
        return self.definition(name).configure(config or {})


def _load(entry: EntryPoint) -> Definition[Any]:
    try:
        definition = entry.load()
    except Exception as error:
        raise ConfigurationError(
            f"The plug-in {entry.name} ({entry.value}) did not load: {error}. Reinstall it."
        ) from error
    if not isinstance(definition, Definition) or definition.name != entry.name:
        raise ConfigurationError(f"{entry.value} must be a Definition named {entry.name}.")
    return definition
