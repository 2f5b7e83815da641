"""Where pkb keeps files of its own. Never among the notes, which may be synced or shared."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """For what can be made again, such as the index."""
    return _chosen() or platformdirs.user_cache_path("pkb", appauthor=False)


def data_folder() -> Path:
    """For what cannot, such as the undo history."""
    return _chosen() or platformdirs.user_data_path("pkb", appauthor=False)


def _chosen() -> Path | None:
    home = os.environ.get("PKB_HOME")
    return Path(os.path.expanduser(home)) if home else None  # A host's settings leave `~` as it is.
