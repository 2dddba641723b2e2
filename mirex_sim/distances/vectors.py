"""L1, L2 and cosine distances between two blocks of vectors."""

from typing import ClassVar, NamedTuple

import numpy as np

from mirex_sim._kernels import inlined, kernel
from mirex_sim._kernels.lanes import WIDTH, Lanes, absolute, fill, load, multiply_add, store
from mirex_sim._kernels.panels import to_panels
from mirex_sim.distances import Distance


class _Packed(NamedTuple):
    tracks: int
    panels: np.ndarray


class L1(Distance):
    """The sum of the absolute differences."""

    takes_gaussians = False
    squared: ClassVar[bool] = False

    def prepare(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(rows, np.float32)

    def pack(self, prepared: np.ndarray) -> _Packed:
        return _Packed(len(prepared), to_panels(prepared))

    def between(self, rows: _Packed, columns: _Packed) -> np.ndarray:
        return self._tile(rows, columns, upper=False)

    def within(self, rows: _Packed) -> np.ndarray:
        return self._tile(rows, rows, upper=True)

    def _tile(self, rows: _Packed, columns: _Packed, *, upper: bool) -> np.ndarray:
        if (length := rows.panels.shape[1]) != columns.panels.shape[1]:
            raise ValueError(f"rows of {length} and of {columns.panels.shape[1]} values")
        sums = np.zeros((len(rows.panels) * WIDTH, len(columns.panels) * WIDTH), np.float32)
        _sum_differences(rows.panels, rows.tracks, columns.panels, self.squared, upper, sums)
        return sums[: rows.tracks, : columns.tracks]


class L2(L1):
    """The Euclidean distance."""

    squared = True

    def _tile(self, rows: _Packed, columns: _Packed, *, upper: bool) -> np.ndarray:
        return np.sqrt(super()._tile(rows, columns, upper=upper))


class Cosine(L1):
    """1 - cos, as half the squared distance of unit vectors, which is exact for near ones."""

    squared = True

    def prepare(self, rows: np.ndarray) -> np.ndarray:
        lengths = np.linalg.norm(rows.astype(np.float64), axis=1, keepdims=True)
        return super().prepare(rows / np.where(lengths > 0, lengths * np.sqrt(2), 1))


@inlined
def _add(total: Lanes, difference: Lanes, squared: bool) -> Lanes:
    return multiply_add(difference, difference, total) if squared else total + absolute(difference)


@kernel
def _sum_differences(
    rows: np.ndarray, count: int, columns: np.ndarray, squared: bool, upper: bool, out: np.ndarray
) -> None:
    for panel in range(len(columns)):
        first = panel * WIDTH
        # Four rows at a time share each load of the columns.
        for row in range(0, min(count, first + WIDTH) if upper else count, 4):
            own, lane = row // WIDTH, row % WIDTH
            a = b = c = d = fill(np.float32(0))
            for value in range(rows.shape[1]):
                others = load(columns, (panel, value))
                a = _add(a, others - fill(rows[own, value, lane]), squared)
                b = _add(b, others - fill(rows[own, value, lane + 1]), squared)
                c = _add(c, others - fill(rows[own, value, lane + 2]), squared)
                d = _add(d, others - fill(rows[own, value, lane + 3]), squared)
            store(out, (row, first), a)
            store(out, (row + 1, first), b)
            store(out, (row + 2, first), c)
            store(out, (row + 3, first), d)
