"""From a list of tracks to their features, in an order that does not depend on the list's."""

import copy
import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from mirex_sim._runtime.executors import Executor
from mirex_sim.errors import MirexError
from mirex_sim.extraction import updating
from mirex_sim.extraction.analysis import Recipe, digest
from mirex_sim.extraction.execution import Execution
from mirex_sim.extraction.store import DamagedStoreError, Store
from mirex_sim.features import ListedFeature
from mirex_sim.formats import audio
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.lists import Entries, entries_of, read_list
from mirex_sim.plugins.method import blaming
from mirex_sim.progress import Progress
from mirex_sim.systems import System

log = logging.getLogger(__name__)

Tracks = StrPath | Iterable[StrPath]

_NEURAL_RATE = 16_000


@dataclass
class Collection:
    """Listed tracks, and a system's features of those that have them."""

    entries: Entries  # as listed
    failures: dict[str, str]  # the name of each track that has no features, and why
    analysed: int  # how many were new
    recipe: Recipe
    listed_features: dict[int, ListedFeature]  # by component, as they have been set up
    # The rest is in order of identity, a hash of all that is known of a track.
    listed_at: np.ndarray  # each track's place in `entries`
    identities: np.ndarray
    digests: np.ndarray  # of the audio alone; 0 where the system opens none
    features: list[np.ndarray]  # (tracks, values) for each component

    @property
    def names(self) -> list[str]:
        """The tracks' names as listed, in order of identity."""
        return [self.entries[at].name for at in self.listed_at.tolist()]


def listed(tracks: Tracks) -> Entries:
    """The entries of a list file, a folder, or a sequence of paths."""
    if isinstance(tracks, str | os.PathLike):
        return read_list(tracks)
    return entries_of(map(os.fsdecode, tracks), source="the tracks", home="")


def identity_of(audio_digest: int, listed_rows: Sequence[np.ndarray]) -> int:
    """A track's identity, from its audio and from the rows that were looked up by its name."""
    if not listed_rows:
        return audio_digest
    return digest(str(audio_digest).encode() + b"".join(row.tobytes() for row in listed_rows))


def gather(
    scratch: StrPath,
    entries: Entries,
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
    entries: Entries
    system: System
    execution: Execution
    executor: Executor
    progress: Progress
    strict: bool

    def collection(self, store: Store) -> Collection:
        recipe, paths = self.execution.recipe(self.system), [path for _, path in self.entries]
        # Copies, so that no file's contents outlive this job.
        features = enumerate(copy.copy(component.feature) for component in self.system.components)
        listed_features = {at: x for at, x in features if isinstance(x, ListedFeature)}
        tables, causes = {}, dict[str, str]()
        for at, feature in listed_features.items():
            with blaming(f"the feature {feature.method_name()}"):
                tables[at], failed = feature.look_up(paths)
            causes |= {paths[place]: cause for place, cause in failed.items()}
        state = self._extract(store, recipe, causes)
        causes |= state.causes

        places = np.array([at for at, path in enumerate(paths) if path not in causes], int)
        if not len(places):
            self._report(causes)
        records = [state.records[paths[at]] for at in places.tolist() if recipe.features]
        digests = np.array([record.digest for record in records] or [0] * len(places), np.int64)
        identities = digests
        if tables:
            rows = ([table[at] for table in tables.values()] for at in places)
            identities = np.array(list(map(identity_of, digests.tolist(), rows)), np.int64)
        order = _by_identity(identities, [paths[at] for at in places.tolist()])
        places, identities, digests = places[order], identities[order], digests[order]

        with self.progress.stage("loading", len(self.system.components)) as advance:
            loaded, keys = [], iter(recipe.feature_keys())
            for at in range(len(self.system.components)):
                is_listed = at in tables
                loaded.append(
                    tables[at][places] if is_listed else store.features(next(keys), digests)
                )
                advance(1)
        self._warn(state, recipe)
        failures = self._report(causes)
        return Collection(
            *(self.entries, failures, state.analysed, recipe, listed_features),
            *(places, identities, digests, loaded),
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

    def _warn(self, state: updating.Extraction, recipe: Recipe) -> None:
        """Of damaged files, and of a mix of bandwidths, which features hear as a difference."""
        needed = max((feature.sample_rate for feature in recipe.features), default=0)
        rates, narrow = set(), []
        for name, path in self.entries:
            if record := state.records.get(path):
                if record.truncated:
                    log.warning("%s: %s", name, audio.TRUNCATED)
                rates.add(min(rate := record.source_rate, needed))
                if rate < needed:
                    narrow.append(name)
        if len(rates) > 1:
            advice = f"resample them all to {min(rates):,} Hz"
            if needed > _NEURAL_RATE:
                advice += f", or use `system=neural`, which needs only {_NEURAL_RATE:,} Hz"
            log.warning(
                "%s",
                f"{len(narrow):,} of {len(state.records):,} tracks, such as {narrow[0]}, have a "
                f"sample rate under {needed:,} Hz. {self.system.name} hears their missing high "
                f"frequencies, and will put tracks of one rate near each other: {advice}",
            )

    def _report(self, causes: dict[str, str]) -> dict[str, str]:
        """Name the failures, and stop if they leave nothing to go on with."""
        failures = {name: causes[path] for name, path in self.entries if path in causes}
        for name, cause in failures.items():
            log.warning("%s: %s", name, cause)
        if len(failures) == len(self.entries) or (failures and self.strict):
            raise MirexError(f"{len(failures)} of {len(self.entries)} tracks cannot be analysed")
        return failures


def _by_identity(identities: np.ndarray, paths: list[str]) -> np.ndarray:
    """The order that sorts them. Copies of one track go by their paths."""
    order = np.argsort(identities)
    repeats = np.flatnonzero(np.diff(identities[order]) == 0)
    copies = np.union1d(repeats, repeats + 1)
    order[copies] = sorted(order[copies], key=lambda at: (identities[at], paths[at]))
    return order
