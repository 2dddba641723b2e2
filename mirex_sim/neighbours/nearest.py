"""Each track's nearest, gathered from a stream of tiles."""

import numpy as np

from mirex_sim._kernels import inlined, kernel

_EMPTY = np.iinfo(np.int64).max


class Nearest:
    """Holds k candidates a track. Of equally near ones, the lower index comes first."""

    def __init__(self, tracks: int, k: int) -> None:
        # A max-heap a track, of distance and index packed so that they compare as one number.
        self._heaps = np.full((tracks, k), _EMPTY)
        self._worst = np.full(tracks, _EMPTY)

    def add(self, tile: np.ndarray, first_row: int, first_column: int) -> None:
        """Take in a tile on or above the diagonal of a symmetric matrix."""
        if self._heaps.size:
            _add(self._heaps, self._worst, tile.view(np.int32), first_row, first_column)

    def result(self) -> tuple[np.ndarray, np.ndarray]:
        """Indices and distances, each (tracks, k), nearest first."""
        self._heaps.sort()
        return self._heaps.astype(np.int32), (self._heaps >> 32).astype(np.int32).view(np.float32)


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
