"""L1, L2 and cosine distances between two blocks of vectors."""

import numpy as np

from mirex_sim._kernels import inlined, kernel
from mirex_sim._kernels.lanes import WIDTH, Lanes, absolute, fill, load, multiply_add, store
from mirex_sim._kernels.panels import to_panels


class L1:
    """A block of vectors, (tracks, values), laid out to be compared with another."""

    squared = False

    def __init__(self, vectors: np.ndarray) -> None:
        self.count = len(vectors)
        self.panels = to_panels(vectors)

    def against(self, columns: "L1", *, upper: bool = False) -> np.ndarray:
        """Distances, (own tracks, other tracks). With `upper`, the lower triangle is undefined."""
        sums = np.zeros((len(self.panels) * WIDTH, len(columns.panels) * WIDTH), np.float32)
        _sum_differences(self.panels, self.count, columns.panels, self.squared, upper, sums)
        return sums[: self.count, : columns.count]


class L2(L1):
    squared = True

    def against(self, columns: L1, *, upper: bool = False) -> np.ndarray:
        return np.sqrt(super().against(columns, upper=upper))


class Cosine(L1):
    """1 - cos, as half the squared distance of unit vectors, which is exact for near ones."""

    squared = True

    def __init__(self, vectors: np.ndarray) -> None:
        lengths = np.linalg.norm(vectors.astype(np.float64), axis=1, keepdims=True)
        super().__init__(vectors / np.where(lengths > 0, lengths * np.sqrt(2), 1))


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
