"""The type of an option that names a file or folder."""

import os
from pathlib import Path
from typing import Any

import click


class UserPath(click.Path):
    """Knows `~`. A host starts pkb with no shell to expand it, and Windows shells leave it too."""

    def __init__(self, **checks: Any) -> None:
        super().__init__(path_type=Path, **checks)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(os.path.expanduser(value), param, ctx)
