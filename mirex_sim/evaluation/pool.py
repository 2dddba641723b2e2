"""Drawing a MIREX listening test: the queries, and the pooled candidates of all systems."""

import logging
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirex_sim.errors import MirexError
from mirex_sim.evaluation.alignment import MatrixSources, align
from mirex_sim.evaluation.blinding import blind_ids
from mirex_sim.evaluation.listening import CANDIDATES, proposals
from mirex_sim.evaluation.tracks import LabelledTracks

log = logging.getLogger(__name__)


class Pool(NamedTuple):
    """Nothing here says which system proposed a pair."""

    pairs: list[tuple[str, str]]  # query and candidate as the labels name them, in grading order
    matrix_names: dict[str, list[str]]  # what the systems call each track, to find its audio
    ids: dict[str, str]  # what listeners' files call each track


def draw_pool(
    systems: MatrixSources,
    labels: pd.DataFrame | None = None,
    *,
    queries: int,
    seed: int = 0,
    similarities: bool = False,
) -> Pool:
    """Draw queries evenly by genre, and pool each system's artist-filtered top 5 for them.

    `systems`, `labels` and `similarities` are as for `compare`. Without genres every track is as
    likely a query, and without artists nothing is filtered. The same `seed` and tracks give the
    same queries.
    """
    if queries < 1 or seed < 0:
        raise MirexError("a pool needs at least one query, and a seed that is not negative")
    if labels is None:
        log.warning("without `labels=`, a query's candidates may be by its own artist")
    rng = np.random.default_rng(seed)
    pooled: dict[int, set[int]] = {}
    paths: list[str] = []
    names: dict[str, list[str]] = {}
    for system in align(systems, labels, similarities=similarities):
        paths = system.collection.paths
        pooled = pooled or {
            query: set() for query in _draw_queries(system.collection, queries, rng)
        }
        proposed = proposals(system, list(pooled))
        if len(proposed) < CANDIDATES * len(pooled):
            log.warning("%s has under %d candidates for some queries", system.name, CANDIDATES)
        for query, candidate in proposed:
            pooled[query].add(candidate)
        for path, row in zip(paths, system.rows, strict=True):
            names.setdefault(path, []).append(system.matrix.tracks[row])
        del system  # or two matrices would be in memory while the next is read
    pairs = [
        (paths[query], paths[candidate])
        for query, candidates in pooled.items()
        for candidate in rng.permutation(sorted(candidates))
    ]
    if not pairs:
        raise MirexError("there is nothing to grade: no query has a result by another artist")
    heard = {path: names[path] for pair in pairs for path in pair}
    ids = dict(zip(paths, blind_ids(paths), strict=True))
    return Pool(pairs, heard, {path: ids[path] for path in heard})


def _draw_queries(collection: LabelledTracks, count: int, rng: np.random.Generator) -> list[int]:
    """One from each genre in turn, so that a small genre's shortfall is spread over the others."""
    genre = collection.genre
    order = rng.permutation(len(genre.names))
    groups = [np.flatnonzero(genre.codes == code) for code in order] or [np.arange(len(collection))]
    shuffled = [rng.permutation(group) for group in groups]
    in_turn = [int(track) for turn in zip_longest(*shuffled) for track in turn if track is not None]
    if len(in_turn) < count:
        log.warning("only %d tracks for %d queries, so every track is one", len(in_turn), count)
    return rng.permutation(in_turn[:count]).tolist()
