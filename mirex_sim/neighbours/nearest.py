"""Each track's nearest, gathered from a stream of tiles."""

from typing import NamedTuple

import numpy as np

from mirex_sim._kernels import inlined, kernel

_EMPTY = np.iinfo(np.int64).max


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
        self._largest = 0.0

    def add(self, tile: np.ndarray, first_row: int, first_column: int) -> None:
        """Take in a tile on or above the diagonal of a symmetric matrix."""
        ends = (first_row + tile.shape[0], first_column + tile.shape[1])
        if tile.dtype != np.float32 or max(ends) > len(self._heaps):
            raise ValueError(
                f"a {tile.dtype} tile that ends at {ends}, of {len(self._heaps)} tracks"
            )
        self._largest = max(self._largest, float(tile.max()))
        if self._heaps.size:
            _add(self._heaps, self._worst, tile.view(np.int32), first_row, first_column)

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


@kernel
def _add(
    heaps: np.ndarray, worst: np.ndarray, bits: np.ndarray, first_row: int, first_column: int
) -> None:
    for row in range(bits.shape[0]):
        x = first_row + row
        for column in range(max(x + 1 - first_column, 0), bits.shape[1]):
            y = first_column + column
            distance = np.int64(bits[row, column]) << 32  # floats from 0 up order as their bits
            if distance | y < worst[x]:
                worst[x] = _replace_worst(heaps[x], distance | y)
            if distance | x < worst[y]:
                worst[y] = _replace_worst(heaps[y], distance | x)
