"""Where work runs: on this machine's cores, or on a Dask cluster."""

import copy
import logging
import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Self, TypeVar

import loky

from mirex_sim._runtime.workers import Workers
from mirex_sim.errors import MirexError

log = logging.getLogger(__name__)

T = TypeVar("T")


class Executor:
    """This machine: threads for kernels, which release the GIL, and processes for decoders."""

    # What a future raises when the process that ran its task has died.
    lost: type[Exception] = loky.BrokenProcessPool

    def __init__(self, jobs: int | None = None) -> None:
        cores = loky.cpu_count()  # heeds affinity masks and container quotas
        if jobs is not None and jobs < 1:
            raise MirexError(f"jobs must be at least 1, not {jobs}")
        self._jobs = min(jobs or cores, cores)
        self._threads = ThreadPoolExecutor(self._jobs)
        self._processes: Workers | None = None

    @property
    def jobs(self) -> int:
        """How many tasks can run at once."""
        return self._jobs

    def keep(self, function: Callable[..., T], calls: Iterable[Iterable[Any]]) -> Iterator[T]:
        """Like `map`, for large results that serve only as arguments of other tasks."""
        return self.map(function, calls)

    def share(self, value: T) -> T:
        """What to pass to many tasks in place of a large `value`, so that it travels only once."""
        return value

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Start a task that cannot harm its process."""
        return self._threads.submit(function, *arguments)

    def isolate(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Submit a task that may kill the process that runs it."""
        if self._processes is not None:
            with suppress(self.lost):
                return self._processes.submit(function, *arguments)
        self.stop_processes()
        self._processes = Workers(self.jobs)
        return self._processes.submit(function, *arguments)

    def map(self, function: Callable[..., T], calls: Iterable[Iterable[Any]]) -> Iterator[T]:
        """Results in order. Only a few are ever held, however many calls there are."""
        running: deque[Future[T]] = deque()
        for arguments in calls:
            running.append(self.submit(function, *arguments))
            if len(running) > 3 * self.jobs:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    def stop_processes(self) -> None:
        """Free the workers' memory. The next isolated task starts new ones."""
        if self._processes is not None:
            self._processes.stop()
            self._processes = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop_processes()
        self._threads.shutdown(cancel_futures=True)


class ClusterExecutor(Executor):
    """A Dask cluster, which runs a task again elsewhere if its worker is lost."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise MirexError("`scheduler=` needs Dask: pip install 'mirex-sim[cluster]'") from error
        try:
            self._client = distributed.Client(address, set_as_default=False)
        except (OSError, ValueError) as error:
            raise MirexError(f"{address}: no Dask scheduler answers: {error}") from error
        super().__init__()
        self.lost = distributed.KilledWorker
        self._failures = (self.lost, CancelledError, distributed.comm.CommClosedError)
        self._address, self._counted_at = address, -math.inf
        if not self._client.nthreads():
            log.info("waiting for a worker to join %s", address)
            self._client.wait_for_workers(1)

    @property
    def jobs(self) -> int:
        if time.monotonic() > self._counted_at + 1:  # workers come and go
            self._jobs = max(sum(self._client.nthreads().values()), 1)
            self._counted_at = time.monotonic()
        return self._jobs

    def keep(self, function: Callable[..., T], calls: Iterable[Iterable[Any]]) -> Iterator[Any]:
        # The results stay on the workers. Unlike scattered data, they are made again if lost.
        return (self.submit(function, *arguments) for arguments in calls)

    def share(self, value: T) -> Any:
        return self.submit(copy.copy, value)

    def submit(self, function: Callable[..., T], *arguments: Any) -> Any:
        return self._client.submit(function, *arguments, pure=False)

    isolate = submit

    def __exit__(self, *details: object) -> None:
        super().__exit__(*details)
        self._client.close()
        if isinstance(error := details[1], self._failures):
            raise MirexError(f"{self._address}: the cluster failed: {error}") from error
