"""Mutual Proximity (Schnitzer, Flexer, Schedl and Widmer, 2011), as the distance 1 - MP.

With a and b the shares of x's and y's distances that a normal fit puts below d(x, y), it is
a + b - ab, which keeps the digits of near neighbours that 1 - (1 - a)(1 - b) would lose.
"""

import math

import numpy as np

from mirex_sim._kernels import inlined, interpolate, kernel
from mirex_sim._kernels.panels import contiguous
from mirex_sim.distances.scaling import moments, normal_fits
from mirex_sim.rescaling import Rescaler

# The normal distribution function, tabulated: interpolating is five times as fast as erfc, and
# its error is about that of rounding the distance to float32. It is flat past the ends.
_LOWEST, _HIGHEST, _STEPS = -12, 6, 1024
_NORMAL = np.array(
    [
        math.erfc(-step / _STEPS / math.sqrt(2)) / 2
        for step in range(_LOWEST * _STEPS, _HIGHEST * _STEPS + 2)
    ]
)


class MutualProximity(Rescaler):
    """1 - MP, from a normal fit to each track's distances, its own zero included."""

    sample = 8192  # so that it is exact at MIREX's size
    scale_free = True

    @classmethod
    def method_name(cls) -> str:
        return "mp"

    @property
    def mark(self) -> str:
        return "+MP"

    def fit(self, distances: np.ndarray) -> np.ndarray:
        """Each track's mean and standard deviation."""
        return normal_fits(moments(distances))

    def apply(self, tile: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        if (rows.shape, columns.shape) != tuple((count, 2) for count in tile.shape):
            raise ValueError(f"fits of {rows.shape} and {columns.shape} for a tile of {tile.shape}")
        tile = contiguous(tile, np.float32 if tile.dtype == np.float32 else np.float64)
        _rescale(tile, contiguous(rows, np.float64), contiguous(columns, np.float64))
        return tile


@inlined
def _share_below(distance: float, mean: float, steps_per_unit: float) -> float:
    place = (distance - mean) * steps_per_unit - _LOWEST * _STEPS
    return interpolate(_NORMAL, min(place, (_HIGHEST - _LOWEST) * _STEPS) if place > 0 else 0.0)


@kernel
def _rescale(tile: np.ndarray, row_fits: np.ndarray, column_fits: np.ndarray) -> None:
    row_steps = _STEPS / np.maximum(row_fits[:, 1], 1e-150)
    column_steps = _STEPS / np.maximum(column_fits[:, 1], 1e-150)
    for row in range(tile.shape[0]):
        for column in range(tile.shape[1]):
            distance = tile[row, column]
            a = _share_below(distance, row_fits[row, 0], row_steps[row])
            b = _share_below(distance, column_fits[column, 0], column_steps[column])
            tile[row, column] = a + b - a * b
