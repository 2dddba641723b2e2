"""Keep libsndfile's MP3 decoder, which has no switch for it, from printing."""

import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

_LOCK = threading.Lock()
_holders = 0


@contextmanager
def c_stderr_muted() -> Iterator[None]:
    """Discard what C code prints to `stderr`, until the last thread has left the block.

    Redirecting descriptor 2 would also lose the warnings that other threads log meanwhile.
    """
    _hold(1)
    try:
        yield
    finally:
        _hold(-1)


def _hold(change: int) -> None:
    global _holders
    with _LOCK:
        _holders += change
        if streams := _streams():
            variable, original, null = streams
            variable.value = null if _holders else original


@cache
def _streams() -> tuple[ctypes.c_void_p, int | None, int | None] | None:
    """C's `stderr` variable, its value, and a stream to nowhere; None where it is a constant."""
    if os.name != "posix":
        return None
    libc = ctypes.CDLL(None)
    if sys.platform != "darwin" and not hasattr(libc, "gnu_get_libc_version"):
        return None
    variable = ctypes.c_void_p.in_dll(libc, "__stderrp" if sys.platform == "darwin" else "stderr")
    libc.fopen.restype = ctypes.c_void_p
    null = libc.fopen(os.fsencode(os.devnull), b"w")
    return variable, variable.value, null or variable.value
