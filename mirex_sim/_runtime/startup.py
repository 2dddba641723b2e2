"""Settings for the processes that are ours alone: the command and its workers."""

import atexit
import gc
import importlib
import os
import sys
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from typing import Any

# Just under the 32 MiB up to which glibc adapts: see M_MMAP_THRESHOLD in mallopt(3).
_LARGEST_REUSED_BYTES = 31 * 2**20

_is_ours = False


def claim_process() -> None:
    """Tune Python and the allocator for our work. A library call leaves its caller's alone."""
    global _is_ours
    _is_ours = True
    # Searching the libraries' long-lived objects for garbage would cost half a second.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Once it has freed a block this large, glibc keeps smaller ones. Otherwise it returns each
    # clip's spectra to the system, and the next clip faults them in again.
    bytes(_LARGEST_REUSED_BYTES)


def can_fork() -> bool:
    """Whether the process is ours, and Linux shows that it has no other thread to hold a lock."""
    return _is_ours and sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1


def import_lean() -> None:
    """Import NumPy and Numba's runtime, for a process that analyses or compares.

    BLAS gets one thread, since each core has a task of ours. Numba is kept from importing SciPy
    for its linear algebra, which we do not use, and which would cost a tenth of a second.
    """
    # None among the modules makes an import fail.
    no_scipy = _patched(sys.modules, "scipy", sys.modules.get("scipy"))
    with no_scipy, _patched(os.environ, "OPENBLAS_NUM_THREADS", "1"):
        # What the first kernel would do. Done now, it is done once for all forked workers too.
        importlib.import_module("numba.core.registry").cpu_target.target_context.refresh()
    gc.freeze()


@contextmanager
def _patched(mapping: MutableMapping[str, Any], key: str, value: Any) -> Iterator[None]:
    before = mapping.get(key)
    mapping[key] = value
    try:
        yield
    finally:
        if before is None:
            del mapping[key]
        else:
            mapping[key] = before
