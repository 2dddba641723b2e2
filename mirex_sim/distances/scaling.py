"""Putting dimensions, and then components, on one scale, so that weights mean something."""

from typing import NamedTuple

import numpy as np

from mirex_sim.distances import proximity

# A dimension that varies less than this, relative to its values, varies only by rounding.
_ROUNDING = 1e-5
# With two or three tracks, the pairs' distances may hardly differ at all.
_MIN_SPREAD_OVER_MEAN = 0.02


class Standardiser(NamedTuple):
    mean: np.ndarray
    deviation: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray) -> "Standardiser":
        mean, deviation = rows.mean(axis=0, dtype=np.float64), rows.std(axis=0, dtype=np.float64)
        size = np.abs(mean)
        varies = deviation > _ROUNDING * np.maximum(size, size.mean())
        return cls(mean, np.where(varies, deviation, np.inf))

    def apply(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self.mean) / self.deviation


def component_scales(totals: np.ndarray) -> np.ndarray:
    """Each component's standard deviation over pairs, from its `proximity.moments`."""
    if not totals[:, 0].all():
        return np.ones(len(totals))
    mean, deviation = proximity.normal_fits(totals).T
    return np.where(mean > 0, np.maximum(deviation, _MIN_SPREAD_OVER_MEAN * mean), 1)
