"""Query by example: a collection's nearest tracks to any audio file."""

import logging
import os

import numpy as np
import pandas as pd

from mirex_sim._runtime.executors import Executor
from mirex_sim.errors import AudioError, MirexError
from mirex_sim.extraction.analysis import analyse
from mirex_sim.extraction.collection import Execution, Tracks, gather, identity_of, listed
from mirex_sim.extraction.store import stored_calibration, try_keeping_calibration
from mirex_sim.formats import audio
from mirex_sim.formats.embeddings import Embeddings
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.lists import locate
from mirex_sim.neighbours.space import Space
from mirex_sim.progress import Progress
from mirex_sim.systems import System
from mirex_sim.systems.loader import load_system

log = logging.getLogger(__name__)


class Index:
    """A collection held ready for queries. Tracks that are not yet stored are analysed first."""

    def __init__(
        self,
        scratch: StrPath,
        tracks: Tracks,
        *,
        system: System | StrPath = "ensemble",
        mp: bool | None = None,
        execution: Execution = Execution(),
        progress: Progress | None = None,
    ) -> None:
        self.system = system = load_system(system, mp=mp)
        self._recipe = execution.recipe(system)
        progress = progress or Progress()
        with execution.executor() as executor:
            collection = gather(scratch, listed(tracks), system, execution, executor, progress)
        self.failures = collection.failures
        self._entries = [collection.entries[at] for at in collection.listed_at]
        self._embeddings = [Embeddings(c.embeddings) for c in system.components if c.embeddings]

        key = collection.calibration_key(system, self._recipe)
        stored = stored_calibration(scratch, key)
        with Executor(execution.jobs) as local:
            self._space = Space(
                system, collection.identities, collection.features, local, progress, stored
            )
            self._space.fit_proximity()
        if self._space.calibration.keys() != (stored or {}).keys():
            try_keeping_calibration(scratch, key, self._space.calibration)

    def similar(self, query: StrPath, k: int = 10) -> pd.DataFrame:
        """The k nearest tracks, less the query's own file, nearest first.

        Columns: `track` as listed, its absolute `path`, `distance`, and for each component its
        share of the distance before Mutual Proximity.
        """
        if k < 1:
            raise MirexError(f"k must be at least 1, not {k}")
        path = locate(os.fspath(query), "")
        try:
            identity, features = self._describe(path)
        except AudioError as error:
            raise AudioError(f"{query}: {error}") from error
        distances, parts = self._space.query(identity, features)

        twins = np.flatnonzero(self._space.identities == identity)
        itself = [at for at in twins if _same_place(self._entries[at].path, path)]
        order = np.argsort(distances, kind="stable")[: k + len(itself)]
        nearest = order[~np.isin(order, itself)][:k]
        totals = parts[:, nearest].sum(axis=0)
        shares = parts[:, nearest] / np.where(totals > 0, totals, 1)
        return pd.DataFrame(
            {
                "track": [self._entries[at].name for at in nearest],
                "path": [self._entries[at].path for at in nearest],
                "distance": distances[nearest],
                **dict(zip(self.system.labels, shares, strict=True)),
            },
            index=pd.RangeIndex(1, len(nearest) + 1, name="rank"),
        )

    def _describe(self, path: str) -> tuple[int, list[np.ndarray]]:
        vectors = []
        for embeddings in self._embeddings:
            if isinstance(found := embeddings.find([path])[0], str):
                raise AudioError(found)
            vectors.append(found)
        digest, rows = 0, list[np.ndarray]()
        if self._recipe.features:
            sound = audio.load(path, self._recipe.excerpt_seconds)
            if sound.truncated:
                log.warning("%s: %s", path, audio.TRUNCATED)
            digest, _, rows = analyse(sound, self._recipe, known=np.empty(0))
        identity = identity_of(digest, vectors)
        return identity, [(rows if c.feature else vectors).pop(0) for c in self.system.components]


def _same_place(first: str, second: str) -> bool:
    return os.path.realpath(first) == os.path.realpath(second)
