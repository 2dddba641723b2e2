"""The square root of the Jensen-Shannon divergence between two blocks of Gaussians.

With d = m1 - m2 and S = (S1 + S2)/2 + d d'/4, JS = ln|S|/2 - ln|S1|/4 - ln|S2|/4.
A Gaussian is one row: its covariance's lower triangle, row by row, then its mean.
"""

import math

import numpy as np

from mirex_sim.compiled import kernel, part
from mirex_sim.compiled.lanes import WIDTH, fill, load, multiply_add, sqrt, store, widen
from mirex_sim.compiled.panels import aligned_zeros, to_panels

# Pivots this many times smaller than their variances have lost too much of float32's precision.
_MAX_CANCELLATION = 2000.0


class JensenShannon:
    """A block of Gaussians, laid out to be compared with another."""

    def __init__(self, gaussians: np.ndarray) -> None:
        self.count = len(gaussians)
        self.size = (math.isqrt(9 + 8 * gaussians.shape[1]) - 3) // 2
        # Halved, so that a sum is (S1 + S2)/2 and a difference is d/2.
        self.exact = to_panels(gaussians / 2, np.float64)
        self.panels = to_panels(gaussians / 2)
        self.own_terms = _own_terms(self.exact, self.size)

    def against(self, columns: "JensenShannon", *, upper: bool = False) -> np.ndarray:
        """Distances, (own tracks, other tracks). With `upper`, the lower triangle is undefined."""
        out = np.zeros((self.count, len(columns.panels) * WIDTH), np.float32)
        own = (self.panels, self.exact, self.own_terms)
        _divergences(own, (columns.panels, columns.exact, columns.own_terms), self.size, upper, out)
        return out[:, : columns.count]


@part
def _workspace(size: int, dtype: np.dtype) -> np.ndarray:
    # One row more for the mean, and three that a step of four rows may run into.
    return aligned_zeros((size + 4, size, WIDTH), dtype)


@part
def _merge(rows: np.ndarray, row: int, columns: np.ndarray, panel: int, merged: np.ndarray) -> None:
    """Fill in (S1 + S2)/2 with d/2 below it, for one row and one panel of columns."""
    size, own, lane = merged.shape[1], row // WIDTH, row % WIDTH
    at = np.uint64(0)
    for i in range(size):
        for j in range(i + 1):
            store(merged, (i, j, 0), load(columns, (panel, at, 0)) + fill(rows[own, at, lane]))
            at += np.uint64(1)
    for j in range(size):
        store(merged, (size, j, 0), load(columns, (panel, at, 0)) - fill(rows[own, at, lane]))
        at += np.uint64(1)


@part
def _factor(merged: np.ndarray, results: np.ndarray) -> None:
    """Cholesky in place; `results` gets sqrt|S| and the cancellation met, for each lane.

    The last row comes out as y = L^-1 d/2, and |S| = |L|^2 (1 + y'y).
    """
    size = merged.shape[1]
    zero, one = fill(merged.dtype.type(0)), fill(merged.dtype.type(1))
    diagonal_product, mean_term, cancellation, scale = widen(one), one, zero, one
    for j in range(size):
        for i in range(j, size + 1, 4):
            a = b = c = d = zero
            for k in range(j):
                pivot_row = load(merged, (j, k, 0))
                a = multiply_add(pivot_row, load(merged, (i, k, 0)), a)
                b = multiply_add(pivot_row, load(merged, (i + 1, k, 0)), b)
                c = multiply_add(pivot_row, load(merged, (i + 2, k, 0)), c)
                d = multiply_add(pivot_row, load(merged, (i + 3, k, 0)), d)
            entry = load(merged, (i, j, 0))
            if i == j:
                root = sqrt(entry - a)
                scale = one / root
                diagonal_product = diagonal_product * widen(root)
                cancellation = multiply_add(entry * scale, scale, cancellation)
            store(merged, (i, j, 0), (entry - a) * scale)
            store(merged, (i + 1, j, 0), (load(merged, (i + 1, j, 0)) - b) * scale)
            store(merged, (i + 2, j, 0), (load(merged, (i + 2, j, 0)) - c) * scale)
            store(merged, (i + 3, j, 0), (load(merged, (i + 3, j, 0)) - d) * scale)
        y = load(merged, (size, j, 0))
        mean_term = multiply_add(y, y, mean_term)
    store(results, (0, 0), diagonal_product * widen(sqrt(mean_term)))
    store(results, (1, 0), widen(cancellation))


@kernel
def _own_terms(exact: np.ndarray, size: int) -> np.ndarray:
    """ln|S1|/4 for every track, from merging it with itself."""
    merged, results = _workspace(size, exact.dtype), np.empty((2, WIDTH))
    terms = np.empty(len(exact) * WIDTH)
    for row in range(len(terms)):
        _merge(exact, row, exact, row // WIDTH, merged)
        _factor(merged, results)
        terms[row] = math.log(results[0, row % WIDTH]) / 2
    return terms


@kernel
def _divergences(
    rows: tuple[np.ndarray, ...],
    columns: tuple[np.ndarray, ...],
    size: int,
    upper: bool,
    out: np.ndarray,
) -> None:
    row_panels, row_exact, row_terms = rows
    column_panels, column_exact, column_terms = columns
    merged, results = _workspace(size, row_panels.dtype), np.empty((2, WIDTH))
    exact_merged, exact_results = _workspace(size, row_exact.dtype), np.empty((2, WIDTH))
    for panel in range(len(column_panels)):
        first = panel * WIDTH
        for row in range(min(len(out), first + WIDTH) if upper else len(out)):
            _merge(row_panels, row, column_panels, panel, merged)
            _factor(merged, results)
            redone = False
            for lane in range(WIDTH):
                root = results[0, lane]
                if not results[1, lane] < _MAX_CANCELLATION:  # also true of NaN
                    if not redone:
                        _merge(row_exact, row, column_exact, panel, exact_merged)
                        _factor(exact_merged, exact_results)
                        redone = True
                    root = exact_results[0, lane]
                divergence = math.log(root) - (row_terms[row] + column_terms[first + lane])
                out[row, first + lane] = math.sqrt(max(divergence, 0.0))
