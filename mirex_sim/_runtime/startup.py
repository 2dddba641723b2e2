"""Settings for the processes that are ours alone: the command and its workers."""

import atexit
import gc
import importlib
import os
import sys

# Just under the 32 MiB up to which glibc adapts: see M_MMAP_THRESHOLD in mallopt(3).
_LARGEST_REUSED_BYTES = 31 * 2**20
_BLAS_THREADS = "OPENBLAS_NUM_THREADS"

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
    """Import NumPy with one BLAS thread, for a process that gives each core a task of its own.

    The environment is put back, since other programs that we start are to have the user's.
    """
    before = os.environ.get(_BLAS_THREADS)
    os.environ[_BLAS_THREADS] = "1"
    importlib.import_module("numpy")
    del os.environ[_BLAS_THREADS]
    if before is not None:
        os.environ[_BLAS_THREADS] = before
