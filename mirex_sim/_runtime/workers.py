"""Worker processes, which may die without harm to their parent, and never outlive it."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

import loky

from mirex_sim._runtime.startup import can_fork, claim_process

T = TypeVar("T")

# Each worker has one core.
_ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}
_ORPHAN_CHECK_SECONDS = 0.2


class Workers:
    """`count` processes: forked where that is safe, which spares them their imports, or new."""

    def __init__(self, count: int) -> None:
        # A member of a `multiprocessing.Pool` is denied children, lest they be orphaned. Ours
        # follow their parent.
        self._owner = multiprocessing.current_process()
        self._was_daemon, self._owner.daemon = self._owner.daemon, False
        context = multiprocessing.get_context("fork") if can_fork() else None
        self._pool = loky.ProcessPoolExecutor(
            count, context=context, initializer=_start, initargs=[os.getpid()], env=_ONE_THREAD
        )

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """The future raises `loky.BrokenProcessPool` if any of the workers dies."""
        return self._pool.submit(function, *arguments)

    def stop(self) -> None:
        """Kill them, whatever they are doing."""
        self._pool.shutdown(kill_workers=True)
        self._owner.daemon = self._was_daemon


def _start(parent: int) -> None:
    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(_ORPHAN_CHECK_SECONDS)
        os._exit(1)

    # Ctrl-C is the parent's to handle, and `kill -9` gives it no chance to stop its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    # Undo what a forked worker inherits: a handler, and streams that draw a progress bar.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    os.environ.update(_ONE_THREAD)
    claim_process()
    gc.freeze()  # loky collects garbage now and then, which would copy a forked worker's pages
