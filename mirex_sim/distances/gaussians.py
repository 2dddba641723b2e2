"""The square root of the Jensen-Shannon divergence between two blocks of Gaussians.

With d = m1 - m2 and S = (S1 + S2)/2 + d d'/4, JS = ln|S|/2 - ln|S1|/4 - ln|S2|/4.
A Gaussian is one row: its covariance's lower triangle, row by row, then its mean.
Pairs are done in float32, except those too near singular for it, as of band-limited audio.
"""

import math
from typing import NamedTuple

import numpy as np

from mirex_sim._kernels import inlined, kernel
from mirex_sim._kernels.lanes import (
    WIDTH,
    Lanes,
    fill,
    load,
    minimum,
    multiply_add,
    sqrt,
    store,
    widen,
)
from mirex_sim._kernels.panels import aligned_zeros, to_panels
from mirex_sim.distances import Distance

# Rounding changes ln|S| by about this number times float32's 6e-8.
_MAX_CONDITION = 3000.0


class _Packed(NamedTuple):
    tracks: int
    arrays: tuple[np.ndarray, ...]


class JensenShannon(Distance):
    """The root of the Jensen-Shannon divergence, with the mixture taken as one Gaussian."""

    takes_gaussians = True

    @classmethod
    def method_name(cls) -> str:
        return "js"

    def prepare(self, rows: np.ndarray) -> np.ndarray:
        """The Gaussian halved, so that a sum is (S1 + S2)/2 and a difference is d/2; then the
        diagonals of its covariance and of the inverse; then ln|S|/4."""
        size = (math.isqrt(9 + 8 * rows.shape[1]) - 3) // 2
        if size * (size + 3) // 2 != rows.shape[1]:
            raise ValueError(f"a row of {rows.shape[1]} values is no Gaussian")
        row, column = np.indices((size, size))
        high, low = np.maximum(row, column), np.minimum(row, column)
        covariances = rows[:, high * (high + 1) // 2 + low].astype(np.float64, copy=False)
        logarithms = np.log(np.linalg.cholesky(covariances).diagonal(0, 1, 2))
        precisions = np.linalg.inv(covariances).diagonal(0, 1, 2)
        terms = logarithms.sum(axis=1, keepdims=True) / 2
        return np.hstack([rows / 2, covariances.diagonal(0, 1, 2), precisions, terms])

    def pack(self, prepared: np.ndarray) -> _Packed:
        size = (math.isqrt(41 + 8 * prepared.shape[1]) - 7) // 2
        halved, variances, precisions, terms = np.split(prepared, [-2 * size - 1, -size - 1, -1], 1)
        arrays = (
            *(to_panels(halved), to_panels(halved, np.float64)),
            *(to_panels(variances), to_panels(precisions), to_panels(terms, np.float64).ravel()),
        )
        return _Packed(len(prepared), arrays)

    def between(self, rows: _Packed, columns: _Packed) -> np.ndarray:
        return _tile(rows, columns, upper=False)

    def within(self, rows: _Packed) -> np.ndarray:
        return _tile(rows, rows, upper=True)


def _tile(rows: _Packed, columns: _Packed, *, upper: bool) -> np.ndarray:
    if rows.arrays[0].shape[1] != columns.arrays[0].shape[1]:
        raise ValueError("Gaussians of different sizes")
    out = np.zeros((rows.tracks, len(columns.arrays[0]) * WIDTH), np.float32)
    _divergences(rows.arrays, columns.arrays, upper, out)
    return out[:, : columns.tracks]


@kernel
def _divergences(
    rows: tuple[np.ndarray, ...], columns: tuple[np.ndarray, ...], upper: bool, out: np.ndarray
) -> None:
    row_singles, row_doubles, row_variances, row_precisions, row_terms = rows
    singles, doubles, variances, precisions, terms = columns
    size = variances.shape[1]
    # (column, row). One row more for the mean, and three that a step of four rows may run into.
    single_work = aligned_zeros((size, size + 4, WIDTH), singles.dtype)
    double_work = aligned_zeros((size, size + 4, WIDTH), doubles.dtype)
    conditions, roots = np.empty(WIDTH, np.float32), np.empty((2, WIDTH))
    for panel in range(len(singles)):
        first = panel * WIDTH
        for row in range(min(len(out), first + WIDTH) if upper else len(out)):
            # The sum of (S1 + S2)_jj (S1 + S2)^-1_jj is at most this.
            own, lane, bound = row // WIDTH, row % WIDTH, fill(np.float32(0))
            for j in range(size):
                variance = load(variances, (panel, j)) + fill(row_variances[own, j, lane])
                precision = load(precisions, (panel, j))
                precision = minimum(precision, fill(row_precisions[own, j, lane]))
                bound = multiply_add(variance, precision, bound)
            store(conditions, (0,), bound)
            risky = 0
            for at in range(WIDTH):
                risky += conditions[at] > _MAX_CONDITION
            if risky < WIDTH:
                _merge(row_singles, row, singles, panel, single_work)
                store(roots, (0,), _root_determinant(single_work))
            if risky:
                _merge(row_doubles, row, doubles, panel, double_work)
                store(roots, (1,), _root_determinant(double_work))
            for at in range(WIDTH):
                root = roots[np.uint64(conditions[at] > _MAX_CONDITION), at]
                divergence = math.log(root) - (row_terms[row] + terms[first + at])
                out[row, first + at] = math.sqrt(max(divergence, 0.0))


@inlined
def _merge(rows: np.ndarray, row: int, columns: np.ndarray, panel: int, merged: np.ndarray) -> None:
    """Fill in (S1 + S2)/2 with d/2 below it, for one row and one panel of columns."""
    size, own, lane = len(merged), row // WIDTH, row % WIDTH
    at = np.uint64(0)  # unsigned, so that Numba does not check for a negative index
    for i in range(size):
        for j in range(i + 1):
            store(merged, (j, i), load(columns, (panel, at)) + fill(rows[own, at, lane]))
            at += np.uint64(1)
    for j in range(size):
        store(merged, (j, size), load(columns, (panel, at)) - fill(rows[own, at, lane]))
        at += np.uint64(1)


@inlined
def _root_determinant(merged: np.ndarray) -> Lanes:
    """sqrt|S| by Cholesky in place. The last row becomes y = L^-1 d/2; |S| = |L|^2 (1 + y'y)."""
    size = len(merged)
    zero, one = fill(merged.dtype.type(0)), fill(merged.dtype.type(1))
    scale = one
    for j in range(size):
        for i in range(j, size + 1, 4):
            a = b = c = d = zero
            for k in range(j):
                pivot_row = load(merged, (k, j))
                a = multiply_add(pivot_row, load(merged, (k, i)), a)
                b = multiply_add(pivot_row, load(merged, (k, i + 1)), b)
                c = multiply_add(pivot_row, load(merged, (k, i + 2)), c)
                d = multiply_add(pivot_row, load(merged, (k, i + 3)), d)
            a = load(merged, (j, i)) - a
            if i == j:
                scale = one / sqrt(a)
            store(merged, (j, i), a * scale)
            store(merged, (j, i + 1), (load(merged, (j, i + 1)) - b) * scale)
            store(merged, (j, i + 2), (load(merged, (j, i + 2)) - c) * scale)
            store(merged, (j, i + 3), (load(merged, (j, i + 3)) - d) * scale)
    product, mean_term = widen(one), one
    for j in range(size):
        product = product * widen(load(merged, (j, j)))
        y = load(merged, (j, size))
        mean_term = multiply_add(y, y, mean_term)
    return product * widen(sqrt(mean_term))
