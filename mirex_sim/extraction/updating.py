"""Bring the store up to date with a list of files, analysing only what it lacks."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from mirex_sim._kernels.panels import start_numba
from mirex_sim._runtime.executors import Executor
from mirex_sim.errors import AudioError
from mirex_sim.extraction.analysis import Recipe, analyse_files
from mirex_sim.extraction.batches import Outcome, outcomes
from mirex_sim.extraction.store import FileRecord, Store, StoreError
from mirex_sim.formats import audio
from mirex_sim.plugins.digests import code_digest
from mirex_sim.plugins.method import PluginError
from mirex_sim.progress import Progress

_COMMIT_SECONDS = 1.0


@dataclass
class Extraction:
    """What became of each path."""

    records: dict[str, FileRecord] = field(default_factory=dict)
    causes: dict[str, str] = field(default_factory=dict)
    pending: dict[str, str] = field(default_factory=dict)  # to its signature
    # Of the pending paths whose audio is known: its digest, and which features it lacks.
    lacking: dict[str, tuple[int, tuple[bool, ...]]] = field(default_factory=dict)
    analysed: int = 0


def survey(paths: Sequence[str], recipe: Recipe, store: Store) -> Extraction:
    """Sort the paths into stored, unreadable and pending, without opening any."""
    extraction, decoding = Extraction(), f"{audio.DECODING_REVISION} {recipe.decoding_key()}"
    records = extraction.records
    for path, record in zip(paths, store.files(paths), strict=True):
        try:
            status = audio.check_file(path)
        except AudioError as error:
            extraction.causes[path] = str(error)
            continue
        # A copy can keep the size and the modification time, but not the change time.
        signature = (
            f"{decoding} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
        )
        if record and record.signature == signature:
            records[path] = record
        else:
            extraction.pending[path] = signature

    digests = np.array([record.digest for record in records.values()], np.int64)
    lacks = np.transpose([~np.isin(digests, store.digests([key])) for key in recipe.feature_keys()])
    incomplete = np.asarray(lacks.any(axis=1))
    for path, row in zip(list(compress(records, incomplete)), lacks[incomplete], strict=True):
        record = records.pop(path)
        extraction.pending[path] = record.signature
        extraction.lacking[path] = record.digest, tuple(row.tolist())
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
    start_numba()
    update = _Update(extraction, store, executor, timeout)
    groups = defaultdict(list)
    for path, (_, lacks) in extraction.lacking.items():
        groups[lacks].append(path)
    if groups and not store.writable:
        raise update.read_only()
    with progress.stage("analysis", len(extraction.pending)) as advance:
        for lacks, paths in groups.items():
            missing = tuple(compress(recipe.features, lacks))
            update.run(paths, replace(recipe, features=missing), advance)
        update.run(list(extraction.pending), recipe, advance)
        executor.stop_processes()


@dataclass
class _Update:
    extraction: Extraction
    store: Store
    executor: Executor
    timeout: int

    def run(self, paths: list[str], recipe: Recipe, advance: Callable[[int], object]) -> None:
        """Take these paths through the workers and into the store."""
        if not paths:
            return
        keys, writable = recipe.feature_keys(), self.store.writable
        known = self.executor.share(self.store.digests(keys))

        def start(batch: list[str]) -> Future[list[Outcome]]:
            return self.executor.isolate(analyse_files, batch, recipe, known, self.timeout)

        crash = f"the decoder crashed, or took more than {self.timeout} s"
        if plugins := [each.method_name() for each in recipe.features if code_digest(each)]:
            crash += f"; or the feature {' or '.join(plugins)} crashed"
        widths = list(map(self.store.width, keys))
        unsaved, saved_at = [], time.monotonic()
        with closing(outcomes(paths, start, self.executor, crash)) as results:
            for path, outcome in results:
                rows = [] if isinstance(outcome, AudioError) else outcome.rows
                if rows and not writable:
                    raise self.read_only()
                _check_widths(rows, widths, recipe, path)
                if not self._settle(path, outcome):
                    continue
                advance(1)
                if writable and (record := self.extraction.records.get(path)):
                    unsaved.append((path, record, rows))
                if unsaved and time.monotonic() > saved_at + _COMMIT_SECONDS:
                    self.store.add(keys, unsaved)
                    unsaved, saved_at = [], time.monotonic()
        if unsaved:
            self.store.add(keys, unsaved)

    def read_only(self) -> StoreError:
        """The error for a store that cannot take what a run needs."""
        return StoreError(
            f"{self.store.path.parent}: the scratch folder is read-only, and "
            f"{len(self.extraction.pending):,} tracks are new or changed"
        )

    def _settle(self, path: str, outcome: Outcome) -> bool:
        """False if the audio is not the one that the store knew, and so needs every feature."""
        extraction = self.extraction
        if isinstance(outcome, AudioError):
            extraction.causes[path] = str(outcome)
        else:
            expected, _ = extraction.lacking.pop(path, (outcome.digest, ()))
            if outcome.digest != expected:
                return False
            extraction.records[path] = FileRecord(
                extraction.pending[path],
                outcome.digest,
                outcome.truncated,
                outcome.source_rate,
            )
            extraction.analysed += bool(outcome.rows)
        del extraction.pending[path]
        return True


def _check_widths(
    rows: list[np.ndarray], widths: list[int | None], recipe: Recipe, path: str
) -> None:
    """Refuse a row of another size than its feature's others. The first sets its `widths` entry."""
    for at, row in enumerate(rows):
        widths[at] = widths[at] or len(row)
        if len(row) != widths[at]:
            raise PluginError(
                f"the feature {recipe.features[at].method_name()} gave {len(row):,} values for "
                f"{path}, and {widths[at]:,} for other tracks"
            )
