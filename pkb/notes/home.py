"""Where pkb keeps files of its own. Never among the notes, which may be synced or shared."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """For what can be made again, such as the index."""
    return Path(os.environ.get("PKB_HOME") or platformdirs.user_cache_dir("pkb", appauthor=False))


def data_folder() -> Path:
    """For what cannot, such as the undo history."""
    return Path(os.environ.get("PKB_HOME") or platformdirs.user_data_dir("pkb", appauthor=False))
