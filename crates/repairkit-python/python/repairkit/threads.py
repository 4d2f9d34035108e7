"""The library's worker threads, which a forked process does not inherit."""

import os

from .errors import Error

_owner: int | None = None


def claim() -> None:
    """Call before work that uses them. In a fork of a process that has used them, it would hang."""
    global _owner
    _owner = _owner or os.getpid()
    if _owner != os.getpid():
        raise Error('repairkit was used before this process was forked; start it with "spawn"')
