"""Each track's nearest others, with and without the artist filter, by the rules or as MIREX did."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from mirex_sim.evaluation.omissions import counted
from mirex_sim.evaluation.tracks import Aligned
from mirex_sim.formats.matrices import SparseMatrix
from mirex_sim.metrics import NOBODY

MIREX_SEARCH_LIMIT = 300  # raw results, of which the query is one wherever the file lists it
_MIREX_KS = (5, 10, 20, 50)
_MIREX_SLIPS_AFTER = _MIREX_KS[:-1]

T = TypeVar("T")
ByK = dict[int, T | None]


class Neighbours(NamedTuple):
    """`tracks[q]` holds the results of query q, nearest first, padded with `NOBODY`."""

    tracks: np.ndarray
    distances: np.ndarray  # of those results, padded with NaN
    cut_short: np.ndarray  # for each query: the file ran out before the collection did
    gives_up: bool = False  # as MIREX's evaluator: a query that runs out is void at its later ks

    def top(self, k: int) -> np.ndarray:
        """The first k results of each query."""
        top = self.tracks[:, :k]
        passed = max((earlier for earlier in _MIREX_KS if earlier < k), default=0)
        if self.gives_up and passed:
            return np.where(top[:, passed - 1, None] == NOBODY, NOBODY, top)
        return top

    def queries_short_of(self, k: int) -> int:
        """How many queries have a top k that the file does not give in full."""
        return int((self.cut_short & ~self._reaches(k)).sum())

    def supports(self, k: int) -> bool:
        """Whether the top k exists, and is known for every query."""
        if self.gives_up:
            return k < len(self.tracks)
        return not self.queries_short_of(k) and bool(self._reaches(k).any())

    def by_k(self, ks: Sequence[int], measure: Callable[[np.ndarray], T | None]) -> ByK[T]:
        """A measure of the top k for each k, or None where that is not supported."""
        return {k: measure(self.top(k)) if self.supports(k) else None for k in ks}

    def shortfall(self, name: str, ks: Sequence[int]) -> list[str]:
        """For filtered results: the note, if any, on why they have no figures from some k on."""
        return [
            f"{name} lists fewer than {k} tracks by other artists for {counted(short, 'query')}, "
            "so filtered figures from there on are not available."
            for k in ks
            if k < len(self.tracks) and (short := self.queries_short_of(k))
        ][:1]

    def _reaches(self, k: int) -> np.ndarray:
        return (self.tracks[:, k - 1 : k] != NOBODY).any(1)


def nearest(
    system: Aligned, depth: int, *, as_mirex: bool = False
) -> tuple[Neighbours, Neighbours]:
    """The first `depth` results of every query: all of them, and those by other artists.

    There are fewer columns if no query can have that many.
    """
    size, artists = len(system.collection), system.collection.artist
    own_tracks, longest = artists.sizes, size - 1
    if isinstance(system.matrix, SparseMatrix) and not as_mirex:
        longest = min(longest, int(np.diff(system.matrix.starts).max()))
    depth = min(depth, max(longest, 1))
    tracks = np.full((2, size, depth), NOBODY, dtype=np.int32)
    distances = np.full((2, size, depth), np.nan)
    for query in range(size):
        candidates = system.candidates(query)
        reach = max(MIREX_SEARCH_LIMIT, depth) if as_mirex else depth + own_tracks[query]
        ranked = candidates.first(reach)
        accepted = np.flatnonzero(artists.codes[candidates.tracks[ranked]] != artists.codes[query])
        lists_query = as_mirex and _lists_query(system, query)
        if as_mirex:
            accepted = _skip_as_mirex(accepted[accepted < MIREX_SEARCH_LIMIT - lists_query])
        for kind, places in enumerate((ranked[:depth], ranked[accepted[:depth]])):
            tracks[kind, query, : len(places)] = candidates.tracks[places]
            distances[kind, query, : len(places)] = candidates.distances[places]
        if as_mirex and not lists_query:
            tracks[0, query, [place for place in _MIREX_SLIPS_AFTER if place < depth]] = NOBODY

    found = (tracks != NOBODY).sum(2)
    # The evaluator counts what it does not find as a miss.
    short = (found < np.broadcast_arrays(size - 1, size - own_tracks)) & (not as_mirex)
    return (
        Neighbours(tracks[0], distances[0], short[0]),
        Neighbours(tracks[1], distances[1], short[1], as_mirex),
    )


def _skip_as_mirex(accepted: np.ndarray) -> np.ndarray:
    """The evaluator steps over the raw result that follows its 5th, 10th and 20th accepted one."""
    for count in _MIREX_SLIPS_AFTER:
        if len(accepted) > count and accepted[count] == accepted[count - 1] + 1:
            accepted = np.delete(accepted, count)
    return accepted


def _lists_query(system: Aligned, query: int) -> bool:
    row = system.rows[query]
    return not isinstance(system.matrix, SparseMatrix) or row in system.matrix.row(row)[0]
