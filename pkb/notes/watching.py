"""Follow what editors, sync tools and other pkb processes do to the folder."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from pkb.notes.folder import is_note, is_visible
from pkb.notes.index import EVERYTHING, Index
from pkb.notes.note import id_of

FLOOD = 100  # Events in one burst: about what Windows can queue, the least of the systems.

Listener = Callable[[set[str], bool], None]
"""Takes the ids of notes that changed, and whether the list of notes changed too."""

logger = logging.getLogger(__name__)


def watch(root: Path, index: Index, stop: threading.Event, tell: Listener) -> None:
    """Index the folder, and keep it indexed until `stop` is set."""
    count = None
    try:
        for paths in _changes(root, stop):
            index.mark_stale(paths)
            index.watchers.add(stop)
            before, count = count, index.refresh(stop)
            # Editors save by renaming, so an "added" event says nothing about the list.
            notes = {path for path in paths if is_note(path)}
            moved = any(not os.path.exists(root / path) for path in paths)
            if before is not None and (notes or moved or before != count):
                tell(set(map(id_of, notes)), moved or before != count)
    except (OSError, RuntimeError) as error:
        logger.warning("Cannot watch the folder (%s), so every search will look it over.", error)
    finally:
        index.watchers.discard(stop)
        index.refresh(stop)


def _changes(root: Path, stop: threading.Event) -> Iterator[set[str]]:
    """Sets of paths to look at again. The first, everything, comes once the watch is in place."""
    import watchfiles

    logging.getLogger("watchfiles").setLevel(logging.WARNING)  # It logs every change.
    bursts = watchfiles.watch(
        root,
        watch_filter=None,
        stop_event=stop,
        step=20,
        debounce=200,
        rust_timeout=1,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    flooded = False
    for number, burst in enumerate(bursts):
        if (watchfiles.Change.deleted, str(root)) in burst:
            raise OSError("it was moved or deleted")
        paths = {os.path.relpath(path, root).replace(os.sep, "/") for _, path in burst}
        paths = set(filter(is_visible, paths))
        # Events can be lost in a flood, so everything is looked over when it ends.
        if number == 0 or (flooded and not burst):
            paths.add(EVERYTHING)
        flooded = bool(burst) and (flooded or len(burst) > FLOOD)
        if paths:
            yield paths
