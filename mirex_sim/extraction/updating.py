"""Bring the store up to date with a list of files, analysing only what it lacks."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

import numpy as np

from mirex_sim._runtime.executors import Executor
from mirex_sim.errors import AudioError
from mirex_sim.extraction.analysis import Analysis, Recipe, analyse_files
from mirex_sim.extraction.store import FileRecord, Store, StoreError
from mirex_sim.formats import audio
from mirex_sim.progress import Progress

_BATCH_FILES = 16
_COMMIT_SECONDS = 1.0

_Outcome = Analysis | AudioError


@dataclass
class Extraction:
    """What became of each path."""

    records: dict[str, FileRecord] = field(default_factory=dict)
    causes: dict[str, str] = field(default_factory=dict)
    pending: dict[str, str] = field(default_factory=dict)  # to its signature
    analysed: int = 0


def survey(paths: Sequence[str], recipe: Recipe, store: Store) -> Extraction:
    """Sort the paths into stored, unreadable and pending, without opening any."""
    extraction, known = Extraction(), store.digests(recipe.feature_keys())
    records = store.files()
    for path in paths:
        try:
            status = audio.check_file(path)
        except AudioError as error:
            extraction.causes[path] = str(error)
            continue
        # A copy can keep the size and the modification time, but not the change time.
        signature = (
            f"{recipe.decoding_key()} {status.st_size} {status.st_mtime_ns} "
            f"{status.st_ctime_ns} {status.st_ino}"
        )
        record = records.get(os.fsencode(path))
        if record and record.signature == signature and record.digest in known:
            extraction.records[path] = record
        else:
            extraction.pending[path] = signature
    return extraction


def complete(
    extraction: Extraction,
    recipe: Recipe,
    store: Store,
    executor: Executor,
    progress: Progress,
    timeout: int,
) -> None:
    """Analyse the pending paths, storing as it goes so that a stopped run can resume."""
    if not extraction.pending:
        return
    if not store.writable:
        raise StoreError(
            f"{store.path.parent}: the scratch folder is read-only, and "
            f"{len(extraction.pending):,} tracks are new or changed"
        )
    keys = recipe.feature_keys()
    (known,) = executor.keep(np.array, [(list(store.digests(keys)), np.int64)])

    def start(paths: list[str]) -> Future[list[_Outcome]]:
        return executor.isolate(analyse_files, paths, recipe, known, timeout)

    crash = AudioError(f"the decoder crashed, or took more than {timeout} s")
    unsaved, saved_at = [], time.monotonic()
    with progress.stage("analysis", len(extraction.pending)) as advance:
        for path, outcome in _outcomes(list(extraction.pending), start, executor, crash):
            signature = extraction.pending.pop(path)
            if isinstance(outcome, AudioError):
                extraction.causes[path] = str(outcome)
            else:
                extraction.records[path] = FileRecord(signature, outcome.digest, outcome.truncated)
                extraction.analysed += bool(outcome.rows)
                unsaved.append((path, extraction.records[path], outcome.rows))
            if not extraction.pending or time.monotonic() > saved_at + _COMMIT_SECONDS:
                store.add(keys, unsaved)
                unsaved, saved_at = [], time.monotonic()
            advance(1)
        executor.stop_processes()


def _outcomes(
    paths: list[str],
    start: Callable[[list[str]], Future[list[_Outcome]]],
    executor: Executor,
    crash: AudioError,
) -> Iterator[tuple[str, _Outcome]]:
    """Each path with its outcome. A dead worker takes innocent files with it, so once the others
    are done, each of those is tried again with nothing running beside it."""
    running: deque[tuple[list[str], Future[list[_Outcome]]]] = deque()
    suspects: list[str] = []
    started = 0
    while started < len(paths) or running:
        while started < len(paths) and len(running) < 3 * executor.jobs:
            # Batches shrink towards the end, so that the workers finish together.
            size = min(_BATCH_FILES, (len(paths) - started) // (2 * executor.jobs) + 1)
            batch = paths[started : started + size]
            running.append((batch, start(batch)))
            started += size
        batch, future = running.popleft()
        try:
            yield from zip(batch, future.result(), strict=True)
        except executor.lost:
            suspects += batch
    for path in suspects:
        try:
            yield path, start([path]).result()[0]
        except executor.lost:
            yield path, crash
