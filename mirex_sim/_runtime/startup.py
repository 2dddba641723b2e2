"""Settings for the processes that are ours alone: the command and its workers."""

import atexit
import gc
import importlib
import os
import sys
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager, suppress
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


def import_lean(*modules: str) -> None:
    """Import NumPy, Numba's runtime and `modules`, for a process that analyses or compares.

    They are kept from their optional uses of SciPy and Dask, which we do not need, and which take
    as long to import as all the rest. BLAS gets one thread, since each core has a task of ours.
    """
    hidden = {name: None for name in ("scipy", "dask") if name not in sys.modules}
    with _holding(sys.modules, hidden), _holding(os.environ, {"OPENBLAS_NUM_THREADS": "1"}):
        for module in ("numpy", "numba.np.arraymath", *modules):
            with suppress(ImportError):  # it will be imported, or fail, where it is needed
                importlib.import_module(module)
    gc.freeze()


@contextmanager
def _holding(mapping: MutableMapping[str, Any], entries: dict[str, Any]) -> Iterator[None]:
    before = {key: mapping[key] for key in entries if key in mapping}
    mapping.update(entries)
    try:
        yield
    finally:
        for key in entries:
            del mapping[key]
        mapping.update(before)
