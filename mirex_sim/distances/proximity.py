"""Mutual Proximity (Schnitzer, Flexer, Schedl and Widmer, 2011), as the distance 1 - MP.

With a and b the shares of x's and y's distances that a normal fit puts below d(x, y), it is
a + b - ab, which keeps the digits of near neighbours that 1 - (1 - a)(1 - b) would lose.
A distance of 0, which a track has to itself and to identical audio, stays 0.
"""

import math

import numpy as np

from mirex_sim._kernels import inlined, interpolate, kernel
from mirex_sim.errors import MirexError

# The normal distribution function, tabulated: interpolating is five times as fast as erfc, and
# its error is about that of rounding the distance to float32. It is flat past the ends.
_LOWEST, _HIGHEST, _STEPS = -12, 6, 1024
_NORMAL = np.array(
    [
        math.erfc(-step / _STEPS / math.sqrt(2)) / 2
        for step in range(_LOWEST * _STEPS, _HIGHEST * _STEPS + 2)
    ]
)


def moments(distances: np.ndarray) -> np.ndarray:
    """(rows, 3): each row's count, sum and sum of squares. Those of its parts add up."""
    values = np.asarray(distances, np.float64)
    counts = np.full(len(values), values.shape[1])
    return np.column_stack([counts, values.sum(axis=1), np.einsum("ij,ij->i", values, values)])


def normal_fits(totals: np.ndarray) -> np.ndarray:
    """(rows, 2): the mean and the standard deviation (divisor n) that `moments` amount to."""
    mean = totals[:, 1] / totals[:, 0]
    return np.column_stack([mean, np.sqrt(np.maximum(totals[:, 2] / totals[:, 0] - mean**2, 0))])


@inlined
def _share_below(distance: float, mean: float, steps_per_unit: float) -> float:
    place = (distance - mean) * steps_per_unit - _LOWEST * _STEPS
    return interpolate(_NORMAL, min(max(place, 0.0), (_HIGHEST - _LOWEST) * _STEPS))


@kernel
def rescale(tile: np.ndarray, row_fits: np.ndarray, column_fits: np.ndarray) -> None:
    """Replace a tile's distances, given the `normal_fits` of its rows' and columns' tracks."""
    row_steps = _STEPS / np.maximum(row_fits[:, 1], 1e-150)
    column_steps = _STEPS / np.maximum(column_fits[:, 1], 1e-150)
    for row in range(tile.shape[0]):
        for column in range(tile.shape[1]):
            distance = tile[row, column]
            if distance > 0:
                a = _share_below(distance, row_fits[row, 0], row_steps[row])
                b = _share_below(distance, column_fits[column, 0], column_steps[column])
                tile[row, column] = a + b - a * b


def mutual_proximity(distances: np.ndarray) -> np.ndarray:
    """Any square matrix of distances, rescaled. The diagonal counts as 0 whatever it holds."""
    result = np.array(distances, np.float64, order="C")
    if result.ndim != 2 or len(result) != result.shape[1] or not len(result):
        raise MirexError(f"expected a square matrix, not one of shape {result.shape}")
    np.fill_diagonal(result, 0)
    if not 0 <= result.min() <= result.max() < np.inf:
        raise MirexError("distances must be finite and not negative")
    result /= result.max() or 1  # MP ignores the scale, and squares could overflow
    fits = normal_fits(moments(result))
    rescale(result, fits, fits)
    return result
