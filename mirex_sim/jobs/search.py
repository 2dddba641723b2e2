"""Query by example: a collection's nearest tracks to any audio file."""

import logging
import os
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mirex_sim._runtime.executors import Executor
from mirex_sim.errors import AudioError, MirexError
from mirex_sim.extraction.analysis import analyse
from mirex_sim.extraction.collection import Tracks, gather, identity_of, listed
from mirex_sim.extraction.execution import Execution
from mirex_sim.formats import audio
from mirex_sim.formats.files import StrPath
from mirex_sim.formats.lists import locate
from mirex_sim.jobs.stages import check_rescalers, keep_calibration, kept_calibration
from mirex_sim.neighbours.blocks import Block
from mirex_sim.neighbours.calibration import calibrate
from mirex_sim.neighbours.query import query_row
from mirex_sim.neighbours.space import Space
from mirex_sim.progress import Progress
from mirex_sim.systems import System
from mirex_sim.systems.loader import load_system

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


class Match(NamedTuple):
    """A track that is near a query."""

    track: str  # as listed
    path: str  # absolute
    distance: float
    shares: dict[str, float]  # each component's part of the distance before the sum's rescaler


class Index:
    """A collection held ready for queries. Tracks that are not yet stored are analysed first.

    The arguments are those of `run`.

    Attributes:
        system: The system whose distances it gives.
        failures: The cause for each track that could not be analysed.
    """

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
        entries, progress = listed(tracks), progress or Progress()
        check_rescalers(system, len(entries), sparse=False)
        with execution.executor() as executor:
            collection = gather(scratch, entries, system, execution, executor, progress)
        self._collection, self.failures = collection, collection.failures
        with Executor(execution.jobs) as local:
            rows = (collection.identities, collection.names, collection.features)
            self._space = Space(system, *rows, executor=local, local=local, progress=progress)
            kept = kept_calibration(scratch, collection, system)
            self._calibration = kept or calibrate(self._space)
        if not kept:
            keep_calibration(scratch, collection, system, self._calibration)

    def similar(self, query: StrPath, k: int = 10) -> "pd.DataFrame":
        """`matches` as a table, indexed by rank from 1.

        Its columns are `track`, `path`, `distance`, and each component's share by its label.
        """
        import pandas as pd

        rows = [(*match[:3], *match.shares.values()) for match in self.matches(query, k)]
        ranks = pd.RangeIndex(1, len(rows) + 1, name="rank")
        table = pd.DataFrame(rows, ranks, [*Match._fields[:3], *self.system.labels])
        return table.astype({"distance": np.float32})

    def matches(self, query: StrPath, k: int = 10) -> list[Match]:
        """The k tracks that are nearest to an audio file, nearest first, less the file itself."""
        if k < 1:
            raise MirexError(f"k must be at least 1, not {k}")
        path = locate(os.fspath(query), "")
        try:
            identity, rows = self._describe(path)
        except AudioError as error:
            raise AudioError(f"{query}: {error}") from error
        space, collection = self._space, self._collection
        tables = [row[None] for row in rows]
        block = Block.of_features(space.layout, np.array([identity]), [path], tables)
        distances, terms = query_row(space, self._calibration, block)

        twins = np.flatnonzero(space.identities == identity)
        entries = [collection.entries[at] for at in collection.listed_at[twins]]
        itself = twins[[_same_place(entry.path, path) for entry in entries]]
        order = np.argsort(distances, kind="stable")[: k + len(itself)]
        matches = []
        for at in order[~np.isin(order, itself)][:k]:
            shares = (terms[:, at] / (terms[:, at].sum() or 1)).tolist()
            labelled = dict(zip(self.system.labels, shares, strict=True))
            entry = collection.entries[collection.listed_at[at]]
            matches.append(Match(entry.name, entry.path, float(distances[at]), labelled))
        return matches

    def _describe(self, path: str) -> tuple[int, list[np.ndarray]]:
        """A file's identity, and its row for each component."""
        collection, looked_up = self._collection, {}
        for at, feature in collection.listed_features.items():
            others = [entry.path for entry in collection.entries]
            rows, causes = feature.look_up([path], beside=others)
            if causes:
                raise AudioError(causes[0])
            looked_up[at] = rows[0]
        digest, analysed = 0, list[np.ndarray]()
        if collection.recipe.features:
            sound = audio.load(path, self.system.excerpt_seconds)
            if sound.truncated:
                log.warning("%s: %s", path, audio.TRUNCATED)
            digest, *_, analysed = analyse(sound, collection.recipe, collection.digests, path)
            if not analysed:  # the collection has the same audio
                same = np.flatnonzero(collection.digests == digest)[0]
                tables = enumerate(collection.features)
                analysed = [table[same] for at, table in tables if at not in looked_up]
        places = range(len(collection.features))
        features = [looked_up[at] if at in looked_up else analysed.pop(0) for at in places]
        return identity_of(digest, list(looked_up.values())), features


def _same_place(first: str, second: str) -> bool:
    return os.path.realpath(first) == os.path.realpath(second)
