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
from mirex_sim.jobs.stages import Learnt, check_features, check_rescalers
from mirex_sim.neighbours.approximate import SMALLEST_INDEXED
from mirex_sim.neighbours.blocks import Block, Layout
from mirex_sim.neighbours.calibration import calibrate
from mirex_sim.neighbours.cells import check_faiss
from mirex_sim.neighbours.query import CellSearcher, Searcher
from mirex_sim.neighbours.shortlists import build_index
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

    The arguments are those of `run`. With `approximate`, a large collection is searched through
    the index that `run` stored, or that is built now.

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
        approximate: bool = False,
        execution: Execution = Execution(),
        progress: Progress | None = None,
    ) -> None:
        self.system = system = load_system(system, mp=mp)
        entries, progress = listed(tracks), progress or Progress()
        check_rescalers(system, len(entries), option="approximate" if approximate else None)
        check_features(system, execution, len(entries), copies=2)
        if approximate:
            check_faiss()
        with execution.executor() as executor:
            collection = gather(scratch, entries, system, execution, executor, progress)
        self._collection, self.failures = collection, collection.failures
        is_indexed = approximate and len(collection.identities) >= SMALLEST_INDEXED
        with Executor(execution.jobs) as local:
            learnt = Learnt(scratch, collection, system)
            self._layout, self._searcher = self._open(learnt, local, progress, is_indexed)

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
        collection, tables = self._collection, [row[None] for row in rows]
        block = Block.of_features(self._layout, np.array([identity]), [path], tables)
        is_member = identity in collection.identities
        tracks, distances, terms = self._searcher.row(block, is_member=is_member)

        matches: list[Match] = []
        for at in np.argsort(distances, kind="stable"):
            name, place = collection.entries[collection.listed_at[tracks[at]]]
            if distances[at] or not _same_place(place, path):
                shares = (terms[:, at] / (terms[:, at].sum() or 1)).tolist()
                labelled = dict(zip(self.system.labels, shares, strict=True))
                matches.append(Match(name, place, float(distances[at]), labelled))
            if len(matches) == k:
                break
        return matches

    def _open(
        self, learnt: Learnt, local: Executor, progress: Progress, is_indexed: bool
    ) -> tuple[Layout, Searcher]:
        system, collection = self.system, self._collection
        tracks = (collection.identities, collection.names, collection.features)
        calibration, index = learnt.calibration(), learnt.index() if is_indexed else None
        if calibration and index:  # then only the cells that are searched need be laid out
            layout = Layout.fit(system, collection.features)
            return layout, CellSearcher(calibration.formula(system), index, layout, *tracks)
        space = Space(
            system, *tracks, executor=local, local=local, progress=progress, regrouped=is_indexed
        )
        if not calibration:
            learnt.keep(calibration := calibrate(space))
        formula = calibration.formula(system)
        if not is_indexed:
            return space.layout, Searcher(formula, space.names, space.blocks)
        index, _, _ = build_index(space, formula, 1)
        learnt.keep(calibration, index)
        return space.layout, CellSearcher(formula, index, space.layout, *tracks)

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
