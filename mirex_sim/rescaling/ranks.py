"""The rescalers that go by ranks, and so need all of each track's distances.

r(x, y) is the number of other tracks nearer to x than y is; tied tracks share their mean rank.
Results tie often, so each has a little added that grows with the original distance: less than any
two different results are apart.
"""

from typing import Annotated

import numpy as np
from msgspec import Meta

from mirex_sim.rescaling import Rescaler


class MutualRanks(Rescaler):
    """A function of r(x, y) and r(y, x)."""

    scale_free = True

    def fit(self, distances: np.ndarray) -> np.ndarray:
        """Each track's distances, sorted."""
        return np.sort(distances)

    def apply(self, tile: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.combine(tile, ranks(rows, tile), ranks(columns, tile.T).T, columns.shape[1])

    def combine(self, tile: np.ndarray, there: np.ndarray, back: np.ndarray, n: int) -> np.ndarray:
        """From a tile's r(x, y) and r(y, x) among n tracks."""
        raise NotImplementedError


class EmpiricalProximity(MutualRanks):
    """a + b - ab, with a = r(x, y)/n and b = r(y, x)/n (Schnitzer and others, 2011)."""

    @classmethod
    def method_name(cls) -> str:
        return "mp-empirical"

    def combine(self, tile: np.ndarray, there: np.ndarray, back: np.ndarray, n: int) -> np.ndarray:
        # Ranks go in halves, so their products go in quarters.
        return (n * (there + back) - there * back + _tie_breaker(tile) / 4) / n**2


class ProximityVerification(MutualRanks):
    """r(x, y) + r(y, x) (Pohle and others, 2006)."""

    @classmethod
    def method_name(cls) -> str:
        return "pv"

    def combine(self, tile: np.ndarray, there: np.ndarray, back: np.ndarray, n: int) -> np.ndarray:
        return there + back + _tie_breaker(tile) / 10


class SharedNeighbours(Rescaler):
    """1 less the share of neighbours that the two top-k lists have in common (Jarvis and Patrick,
    1973). A list leaves out its own track."""

    scale_free = True

    k: Annotated[int, Meta(ge=1)] = 10

    @classmethod
    def method_name(cls) -> str:
        return "snn"

    def fit(self, distances: np.ndarray) -> np.ndarray:
        """Each track's k nearest. The very nearest is itself."""
        size = min(self.k + 1, distances.shape[1])
        limits = np.partition(distances, size - 1)[:, size - 1]
        lists = []
        for row, limit in zip(distances, limits, strict=True):
            near = np.flatnonzero(row <= limit)
            lists.append(near[np.argsort(row[near], kind="stable")[1:size]])
        return np.array(lists)

    def apply(self, tile: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        k, tracks = max(columns.shape[1], 1), max(rows.max(initial=0), columns.max(initial=0)) + 1
        is_listed = np.zeros((tracks, len(rows)), np.int32)
        is_listed[rows, np.arange(len(rows))[:, None]] = 1
        shared = sum((is_listed[place] for place in columns.T), np.zeros(tile.T.shape, np.int32))
        return (k - shared.T + _tie_breaker(tile) / 10) / k


def ranks(sorted_rows: np.ndarray, tile: np.ndarray) -> np.ndarray:
    """r(x, y) for a tile, (m, n), from each x's sorted distances, which start with its own 0."""
    result = np.empty(tile.shape)
    for out, known, distances in zip(result, sorted_rows, tile, strict=True):
        order = distances.argsort()  # searching in order is several times as fast
        ordered, others = distances[order], known[1:]
        nearer, through = others.searchsorted(ordered), others.searchsorted(ordered, "right")
        out[order] = nearer + np.maximum(through - nearer - 1, 0) / 2
    return result


def _tie_breaker(tile: np.ndarray) -> np.ndarray:
    """From 0 to under 1. The logarithm keeps large distances apart."""
    logarithms = np.log1p(tile, dtype=np.float64)
    return logarithms / (1 + logarithms)
