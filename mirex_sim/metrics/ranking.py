"""From distances to results in order.

Equal distances are ordered by lot: a hash of the two tracks' keys. That is as good as a fresh draw
for every query, and the same in every run, so a list that is sorted by genre gains nothing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pandas.util import hash_array

from mirex_sim.metrics.checks import NOBODY, check_distances, check_k
from mirex_sim.metrics.labels import class_sizes, group_codes


class Candidates(NamedTuple):
    """The tracks that a query has distances to. `keys` has 32 bits for every track of all."""

    query: int
    tracks: np.ndarray
    distances: np.ndarray
    keys: np.ndarray

    @classmethod
    def of(cls, distances: np.ndarray, query: int) -> "Candidates":
        """All other tracks of a square array, with their positions as keys."""
        tracks = np.arange(len(distances))
        others = np.delete(tracks, query)
        return cls(query, others, distances[query, others], tracks.astype(np.uint64))

    def first(self, count: int) -> np.ndarray:
        """Where the nearest `count` are among the candidates, nearest first."""
        if count >= len(self.tracks):
            return self._in_order(np.arange(len(self.tracks)))
        limit = np.partition(self.distances, count - 1)[count - 1]
        return self._in_order(np.flatnonzero(self.distances <= limit))[:count]

    def ranks(self, wanted: np.ndarray) -> np.ndarray:
        """The ranks, from 1 and rising, of the candidates where the mask `wanted` is true."""
        ordered, values = np.sort(self.distances), self.distances[wanted]
        nearer = ordered.searchsorted(values)
        tied = ordered.searchsorted(values, "right") > nearer + 1
        if not tied.any():
            return np.sort(nearer) + 1
        rivals = self._in_order(np.flatnonzero(np.isin(self.distances, values[tied])))
        values = self.distances[rivals]
        ahead = ordered.searchsorted(values) + np.arange(len(rivals)) - values.searchsorted(values)
        return np.sort(np.concatenate([nearer[~tied], ahead[wanted[rivals]]])) + 1

    def _in_order(self, places: np.ndarray) -> np.ndarray:
        places = places[self.distances[places].argsort(kind="stable")]
        ordered = self.distances[places]
        if (ordered[1:] != ordered[:-1]).all():
            return places
        lots = hash_array(self.keys[self.query] << np.uint64(32) | self.keys[self.tracks[places]])
        return places[np.lexsort((lots, ordered))]


def nearest(distances: ArrayLike, k: int, *, artists: ArrayLike | None = None) -> np.ndarray:
    """Each track's `k` nearest others, as (n, k) positions, padded with `NOBODY`.

    With `artists`, tracks by the query's artist are passed over, as by MIREX's artist filter.

    >>> distances = [[0, 1, 2], [1, 0, 3], [2, 3, 0]]
    >>> nearest(distances, 2).tolist()
    [[1, 2], [0, 2], [0, 1]]
    >>> nearest(distances, 2, artists=["Bach", "Bach", "Byrd"]).tolist()
    [[2, -1], [2, -1], [0, 1]]
    """
    distances, k = check_distances(distances), check_k(k)
    size = len(distances)
    groups = np.arange(size) if artists is None else group_codes(artists, size)
    neighbours = np.full((size, k), NOBODY)
    for query, own_tracks in enumerate(class_sizes(groups)):
        candidates = Candidates.of(distances, query)
        results = candidates.tracks[candidates.first(k + own_tracks)]
        results = results[groups[results] != groups[query]][:k]
        neighbours[query, : len(results)] = results
    return neighbours
