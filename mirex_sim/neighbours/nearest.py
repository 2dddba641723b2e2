"""Each track's nearest, gathered from a stream of tiles."""

from typing import NamedTuple

import numpy as np

from mirex_sim._kernels import inlined, kernel
from mirex_sim._runtime.spans import Places

_EMPTY = np.iinfo(np.int64).max
_RUN = 64


class TopLists(NamedTuple):
    """Each track's nearest others, nearest first."""

    tracks: np.ndarray  # (tracks, k), as indices
    distances: np.ndarray  # (tracks, k)
    largest: float  # of all the distances that were computed


class Nearest:
    """Holds k candidates a track. Of equally near ones, the lower index comes first."""

    def __init__(self, tracks: int, k: int) -> None:
        # A max-heap a track, of distance and index packed so that they compare as one number.
        self._heaps = np.full((tracks, min(k, tracks - 1)), _EMPTY)
        self._worst = np.full(tracks, _EMPTY)
        self._tracks = np.arange(tracks)
        self._largest = 0.0

    def add(self, tile: np.ndarray, rows: Places, columns: Places, *, again: bool = False) -> None:
        """Take in a float32 tile of a symmetric matrix, for its rows' and its columns' tracks.

        Only pairs above the matrix's diagonal count, unless `again` says that a pair may come
        either way round, and more than once.
        """
        rows, columns = self._tracks[rows], self._tracks[columns]
        if tile.dtype != np.float32 or tile.shape != (len(rows), len(columns)):
            raise ValueError(f"{tile.dtype} {tile.shape} for {len(rows)} by {len(columns)} tracks")
        self._largest = max(self._largest, float(tile.max()))
        if self._heaps.size:
            bits = np.ascontiguousarray(tile).view(np.int32)  # floats from 0 up order as their bits
            _add(self._heaps, self._worst, bits, rows, columns, again)

    def unfilled(self) -> np.ndarray:
        """The tracks that have fewer than k candidates."""
        return np.flatnonzero(self._worst == _EMPTY)

    def result(self) -> TopLists:
        """The lists, after which no tile may be added."""
        self._heaps.sort()
        halves = self._heaps.view(np.int32)  # the low one first
        return TopLists(halves[:, ::2], halves[:, 1::2].view(np.float32), self._largest)


@inlined
def _replace_worst(heap: np.ndarray, key: int) -> int:
    at = 0
    while 2 * at + 1 < len(heap):
        child = 2 * at + 1
        if child + 1 < len(heap) and heap[child + 1] > heap[child]:
            child += 1
        if heap[child] <= key:
            break
        heap[at] = heap[child]
        at = child
    heap[at] = key
    return heap[0]


@inlined
def _offer(heaps: np.ndarray, worst: np.ndarray, x: int, y: int, bits: int, again: bool) -> None:
    key = np.int64(bits) << 32 | y
    if key < worst[x]:
        held = False
        for place in range(heaps.shape[1] * again):
            held |= np.int32(heaps[x, place]) == y
        if not held:
            worst[x] = _replace_worst(heaps[x], key)


@kernel
def _add(
    heaps: np.ndarray,
    worst: np.ndarray,
    bits: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    again: bool,
) -> None:
    limits = (worst[columns] >> 32).astype(np.int32)
    for row, x in enumerate(rows):
        for start in range(0, len(columns), _RUN):
            run, run_limits = bits[row, start : start + _RUN], limits[start : start + _RUN]
            # Few pairs are near enough for either list, and this test of a run is vectorised.
            limit, is_near = np.int32(worst[x] >> 32), False
            for at in range(len(run)):
                is_near |= run[at] <= max(limit, run_limits[at])
            for at in range(len(run) * is_near):
                y = columns[start + at]
                if run[at] <= max(limit, run_limits[at]) and (y > x or (again and y < x)):
                    _offer(heaps, worst, x, y, run[at], again)
                    _offer(heaps, worst, y, x, run[at], again)
                    run_limits[at] = worst[y] >> 32
