"""Windows cannot replace a file that is being read, or read one that is being replaced.

The other party is our own indexer, a second server or a virus scanner, and is soon done.
"""

import sys
import time
from collections.abc import Callable
from typing import TypeVar

OPEN_FILES_ARE_LOCKED = sys.platform == "win32"

Result = TypeVar("Result")


def when_free(action: Callable[[], Result], seconds: float = 2) -> Result:
    """Do `action`, and try again for some `seconds` while its file is in use."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return action()
        except PermissionError:
            if not OPEN_FILES_ARE_LOCKED or time.monotonic() > deadline:
                raise
        time.sleep(0.01)
