"""Read the catalogue: which models each strategy offers, their scores and their quirks."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError

from pkb.models.errors import ConfigurationError

BUILT_IN_CATALOGUE = Path(__file__).with_name("catalogue.toml")
VERSION = 1
UNLISTED = "*"

Score = Annotated[float, Field(ge=0, le=1)]


class Model(BaseModel):
    """One entry. The top of catalogue.toml says what each field means."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    strategy: str
    id: str
    speed: Score = 0.5
    intelligence: Score = 0.5
    cost: Score = 0.5
    context_window: PositiveInt | None = None
    max_output: PositiveInt | None = None
    images: bool = True
    audio: bool = False
    tools: bool = True
    forced_tools: bool = True
    prefill: bool = True
    thinking: Literal["never", "optional", "always"] = "never"
    temperature: bool = True
    stop_sequences: bool = True

    @property
    def name(self) -> str:
        return f"{self.strategy}/{self.id}"


Catalogue = dict[str, dict[str, Model]]  # By strategy, then by id, in the file's order.


def load_catalogue(own: Path | None = None) -> Catalogue:
    """The built-in catalogue, in which each strategy that `own` lists gets those models instead."""
    catalogue = _read(BUILT_IN_CATALOGUE)
    for strategy, models in (_read(own) if own else {}).items():
        unlisted = catalogue.get(strategy, {}).get(UNLISTED)
        catalogue[strategy] = {UNLISTED: unlisted, **models} if unlisted else models
    return catalogue


def models_for(catalogue: Catalogue, strategy: str, ids: Sequence[str] = ()) -> list[Model]:
    """The models with these ids, listed or not; or, given no ids, all that are listed."""
    listed = catalogue.get(strategy, {})
    unlisted = listed.get(UNLISTED, Model(strategy=strategy, id=UNLISTED))
    # A server with one model, such as llama.cpp, takes any name for it.
    ids = ids or [id for id in listed if id != UNLISTED] or ["default"]
    return [listed.get(id) or unlisted.model_copy(update={"id": id}) for id in ids]


def _read(path: Path) -> Catalogue:
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ConfigurationError(f"{path} is not UTF-8. Save it again as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise ConfigurationError(f"{path} cannot be read as TOML: {error}.") from None
    if str(tables.pop("version", VERSION)) != str(VERSION):
        raise ConfigurationError(f"{path} is not `version = {VERSION}`. Mend that, or upgrade pkb.")
    catalogue: Catalogue = {}
    for strategy, models in tables.items():
        if not isinstance(models, dict):
            raise ConfigurationError(f'{path}: begin each model with [{strategy}."MODEL-ID"].')
        for id, fields in models.items():
            model = _model(path, strategy.lower(), id, fields)
            catalogue.setdefault(model.strategy, {})[id] = model
    return catalogue


def _model(path: Path, strategy: str, id: str, fields: object) -> Model:
    # Without its quotes, an id such as gpt-6.1 is two nested tables.
    if not isinstance(fields, dict) or any(isinstance(value, dict) for value in fields.values()):
        raise ConfigurationError(
            f'{path}, at {strategy}.{id}: begin each model with [{strategy}."MODEL-ID"], '
            "quotes included."
        )
    fields = {key.lower(): v.lower() if isinstance(v, str) else v for key, v in fields.items()}
    try:
        return Model.model_validate({**fields, "strategy": strategy, "id": id})
    except ValidationError as error:
        fault = error.errors()[0]
        problem = fault["msg"]
        if fault["type"] == "extra_forbidden":
            known = [field for field in Model.model_fields if field not in ("strategy", "id")]
            problem = f"No such field. Use one of: {', '.join(known)}"
        raise ConfigurationError(
            f'{path}, [{strategy}."{id}"], {fault["loc"][0]}: {problem}.'
        ) from None
