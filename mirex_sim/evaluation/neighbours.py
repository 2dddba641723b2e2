"""Each track's nearest others, with and without the artist filter.

Equal distances are ordered by a hash of the two tracks' names. That is as good as a fresh draw for
every query, and the same in every run, whatever the order of the list.
"""

import zlib
from typing import NamedTuple

import numpy as np
from pandas.util import hash_array

from mirex_sim.evaluation.collection import Aligned
from mirex_sim.formats.files import encode
from mirex_sim.formats.matrices import SparseMatrix

NOBODY = -1
MIREX_SEARCH_LIMIT = 300
_MIREX_SLIPS_AFTER = (5, 10, 20)


class Neighbours(NamedTuple):
    """`tracks[q]` holds the results of query q, nearest first, padded with `NOBODY`."""

    tracks: np.ndarray
    cut_short: np.ndarray  # for each query: a sparse file ran out before the collection did

    def queries_short_of(self, k: int) -> int:
        return int((self.cut_short & (self.tracks[:, k - 1] == NOBODY)).sum())

    def supports(self, k: int) -> bool:
        """Whether the top k exists, and is known for every query."""
        return not self.queries_short_of(k) and bool((self.tracks[:, k - 1] != NOBODY).any())


def nearest(
    system: Aligned, depth: int, *, as_mirex: bool = False
) -> tuple[Neighbours, Neighbours]:
    """The first `depth` results of every query: all of them, and those by other artists."""
    collection, size = system.collection, len(system.collection)
    artists, own_tracks = collection.artist.codes, collection.artist.sizes
    keys = np.array([zlib.crc32(encode(path)) for path in collection.paths], dtype=np.uint64)
    plain, filtered = np.full((2, size, depth), NOBODY, dtype=np.int32)
    for query in range(size):
        reach = MIREX_SEARCH_LIMIT if as_mirex else depth + own_tracks[query]
        ranked = _rank(*system.row(query), reach, keys[query] << np.uint64(32), keys)
        accepted = np.flatnonzero(artists[ranked] != artists[query])
        if as_mirex:
            accepted = _skip_as_mirex(accepted)
        plain[query, : len(ranked)] = ranked[:depth]
        filtered[query, : len(accepted)] = ranked[accepted[:depth]]
        if as_mirex and _omits_query(system, query):
            plain[query, _MIREX_SLIPS_AFTER] = NOBODY

    def with_shortfall(tracks: np.ndarray, eligible: np.ndarray | int) -> Neighbours:
        # The evaluator counts what it does not find as a miss.
        return Neighbours(tracks, ((tracks != NOBODY).sum(1) < eligible) & (not as_mirex))

    return with_shortfall(plain, size - 1), with_shortfall(filtered, size - own_tracks)


def _rank(
    others: np.ndarray, distances: np.ndarray, reach: int, salt: np.uint64, keys: np.ndarray
) -> np.ndarray:
    if len(others) > reach:
        near = np.flatnonzero(distances <= np.partition(distances, reach - 1)[reach - 1])
        others, distances = others[near], distances[near]
    return others[np.lexsort((hash_array(salt | keys[others]), distances))[:reach]]


def _skip_as_mirex(accepted: np.ndarray) -> np.ndarray:
    """The evaluator steps over the raw result that follows its 5th, 10th and 20th accepted one."""
    for count in _MIREX_SLIPS_AFTER:
        if len(accepted) > count and accepted[count] == accepted[count - 1] + 1:
            accepted = np.delete(accepted, count)
    return accepted


def _omits_query(system: Aligned, query: int) -> bool:
    row = system.rows[query]
    return isinstance(system.matrix, SparseMatrix) and row not in system.matrix.row(row)[0]
