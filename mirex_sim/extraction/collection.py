"""From a list of tracks to their features, in an order that does not depend on the list's."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mirex_sim import __version__
from mirex_sim._runtime.executors import ClusterExecutor, Executor
from mirex_sim.errors import MirexError
from mirex_sim.extraction import updating
from mirex_sim.extraction.analysis import Recipe, digest
from mirex_sim.extraction.store import DamagedStoreError, Store
from mirex_sim.features.frontend.clip import ENGINES
from mirex_sim.formats import audio
from mirex_sim.formats.embeddings import Embeddings
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.lists import Entry, entries_of, read_list
from mirex_sim.progress import Progress
from mirex_sim.systems import System

log = logging.getLogger(__name__)

Tracks = StrPath | Iterable[StrPath]


@dataclass(frozen=True, kw_only=True)
class Execution:
    """How and where the work is done."""

    jobs: int | None = None  # all the cores that the process may use
    scheduler: str | None = None  # the address of a Dask scheduler
    engine: Literal["batched", "framewise"] = "batched"
    timeout: int = 60  # seconds that decoding one file may take

    def executor(self) -> Executor:
        return ClusterExecutor(self.scheduler) if self.scheduler else Executor(self.jobs)

    def recipe(self, system: System) -> Recipe:
        if self.engine not in ENGINES:
            raise MirexError(f"engine must be {' or '.join(ENGINES)}, not {self.engine!r}")
        extractors = (part.extractor() for part in system.components if part.feature)
        return Recipe(tuple(extractors), system.excerpt_seconds, self.engine)


@dataclass
class Collection:
    entries: list[Entry]  # as listed
    failures: dict[str, str]  # the name of each track that has no features, and why
    analysed: int  # how many were new
    # The rest is in order of identity, a hash of all that is known of a track.
    listed_at: np.ndarray  # each track's place in `entries`
    identities: np.ndarray
    features: list[np.ndarray]  # (tracks, values) for each component

    def calibration_key(self, system: System, recipe: Recipe) -> str:
        """Tells apart all that `Space.calibration` depends on."""
        settings = [__version__, system.components, system.scaling, recipe.feature_keys()]
        return f"{digest(ascii(settings).encode())} {digest(self.identities.data)}"


def listed(tracks: Tracks) -> list[Entry]:
    """The entries of a list file, a folder, or a sequence of paths."""
    if isinstance(tracks, str | os.PathLike):
        return read_list(tracks)
    return entries_of(map(os.fsdecode, tracks), source="the tracks", home="")


def identity_of(audio_digest: int, vectors: Sequence[np.ndarray]) -> int:
    if not vectors:
        return audio_digest
    return digest(str(audio_digest).encode() + b"".join(vector.tobytes() for vector in vectors))


def gather(
    scratch: StrPath,
    entries: list[Entry],
    system: System,
    execution: Execution,
    executor: Executor,
    progress: Progress,
    *,
    strict: bool = False,
) -> Collection:
    """With `strict`, a track without features is an error, raised as soon as it is known."""
    job = _Gathering(entries, system, execution, executor, progress, strict)
    store = Store(scratch)
    try:
        with store:
            return job.collection(store)
    except DamagedStoreError as error:
        log.warning("%s; rebuilding it", error)
    store.discard()
    with store:
        return job.collection(store)


@dataclass
class _Gathering:
    entries: list[Entry]
    system: System
    execution: Execution
    executor: Executor
    progress: Progress
    strict: bool

    def collection(self, store: Store) -> Collection:
        recipe = self.execution.recipe(self.system)
        vectors, causes = self._vectors()
        state = self._extract(store, recipe, causes)
        causes |= state.causes

        digests = {path: record.digest for path, record in state.records.items()}
        ranked = sorted(
            (identity_of(digests.get(path, 0), vectors[path]), path, place)
            for place, (_, path) in enumerate(self.entries)
            if path not in causes
        )
        if not ranked:
            self._report(causes)
        identities, order, places = zip(*ranked, strict=True)
        with self.progress.stage("loading", len(self.system.components)) as advance:
            features, keys, files = [], iter(recipe.feature_keys()), 0
            for component in self.system.components:
                if component.feature:
                    features.append(store.features(next(keys), [digests[path] for path in order]))
                else:
                    features.append(np.array([vectors[path][files] for path in order]))
                    files += 1
                advance(1)

        for name, path in self.entries:
            if path in state.records and state.records[path].truncated:
                log.warning("%s: %s", name, audio.TRUNCATED)
        return Collection(
            self.entries,
            self._report(causes),
            state.analysed,
            np.array(places),
            np.array(identities, np.int64),
            features,
        )

    def _extract(self, store: Store, recipe: Recipe, causes: dict[str, str]) -> updating.Extraction:
        """Bring the store up to date for the tracks that have not failed already."""
        if not recipe.features:
            return updating.Extraction()
        paths = [entry.path for entry in self.entries if entry.path not in causes]
        state = updating.survey(paths, recipe, store)
        if self.strict and (causes or state.causes):
            self._report(causes | state.causes)
        log.info("%d tracks stored, %d to read", len(state.records), len(state.pending))
        updating.complete(
            state, recipe, store, self.executor, self.progress, self.execution.timeout
        )
        return state

    def _vectors(self) -> tuple[dict[str, list[np.ndarray]], dict[str, str]]:
        """Each path's embeddings, and the causes for those that lack one."""
        vectors: dict[str, list[np.ndarray]] = {entry.path: [] for entry in self.entries}
        causes = {}
        for file in filter(None, (part.embeddings for part in self.system.components)):
            for path, found in zip(vectors, Embeddings(file).find(list(vectors)), strict=True):
                if isinstance(found, str):
                    causes[path] = found
                else:
                    vectors[path].append(found)
        return vectors, causes

    def _report(self, causes: dict[str, str]) -> dict[str, str]:
        """Name the failures, and stop if they leave nothing to go on with."""
        failures = {name: causes[path] for name, path in self.entries if path in causes}
        for name, cause in failures.items():
            log.warning("%s: %s", name, cause)
        if len(failures) == len(self.entries) or (failures and self.strict):
            raise MirexError(f"{len(failures)} of {len(self.entries)} tracks cannot be analysed")
        return failures
