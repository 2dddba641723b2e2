"""Files go to the workers in batches; one that kills its worker is found, and costs only itself."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack

from mirex_sim._runtime.executors import ClusterExecutor, Executor
from mirex_sim.errors import AudioError, MirexError
from mirex_sim.extraction.analysis import Analysis
from mirex_sim.formats import audio

Outcome = Analysis | AudioError
Start = Callable[[list[str]], Future[list[Outcome]]]

_BATCH_FILES = 16
_BATCHES_PER_JOB = 3  # queued at once, which is also how far ahead the disk reads
_READING_THREADS = 2
_SHORTAGES_IN_A_ROW = 3  # so many are the machine's fault, and not the files'
_NO_MEMORY = "there was not enough memory to analyse it"


def outcomes(
    paths: list[str], start: Start, executor: Executor, crash: str
) -> Generator[tuple[str, Outcome], None, None]:
    """Each path with its outcome. A dead worker takes innocent files with it, so once the others
    are done, each of those is tried again with nothing running beside it. `crash` is the cause
    for one whose worker dies again."""
    running: deque[tuple[list[str], Future[list[Outcome]]]] = deque()
    suspects: list[str] = []
    started = 0
    with ExitStack() as cleanup:
        disk = ThreadPoolExecutor(_READING_THREADS)
        cleanup.callback(disk.shutdown, wait=False, cancel_futures=True)
        while started < len(paths) or running:
            while started < len(paths) and len(running) < _BATCHES_PER_JOB * executor.jobs:
                # Batches shrink towards the end, so that the workers finish together.
                size = min(_BATCH_FILES, (len(paths) - started) // (2 * executor.jobs) + 1)
                batch = paths[started : started + size]
                # First, since the workers can be forked only while there is no other thread.
                running.append((batch, start(batch)))
                if not isinstance(executor, ClusterExecutor):  # its workers have their own caches
                    disk.submit(_read_ahead, batch)
                started += size
            batch, future = running.popleft()
            try:
                yield from zip(batch, future.result(), strict=True)
            except (executor.lost, MemoryError):
                suspects += batch
    yield from _one_by_one(suspects, start, executor, crash)


def _read_ahead(paths: list[str]) -> None:
    for path in paths:
        audio.read_ahead(path)


def _one_by_one(
    paths: list[str], start: Start, executor: Executor, crash: str
) -> Iterator[tuple[str, Outcome]]:
    shortages = 0
    for path in paths:
        try:
            outcome = start([path]).result()[0]
        except MemoryError:
            outcome = AudioError(_NO_MEMORY)
        except executor.lost as error:
            # The error gives the signal's name. A crash or the timeout is never SIGKILL.
            outcome = AudioError(
                f"{_NO_MEMORY}, it seems: the system killed the worker"
                if "SIGKILL" in str(error)
                else crash
            )
        short = isinstance(outcome, AudioError) and str(outcome).startswith(_NO_MEMORY)
        shortages = shortages + 1 if short else 0
        if shortages == _SHORTAGES_IN_A_ROW:
            raise MirexError(
                f"the workers ran out of memory on {shortages} tracks in a row, the last being "
                f"{path}; give the job more memory, or pass `jobs=1`"
            )
        yield path, outcome
