"""Putting dimensions, and then components, on one scale, so that weights mean something."""

from typing import NamedTuple

import numpy as np

# A dimension that varies less than this, relative to its values, varies only by rounding.
_ROUNDING = 1e-5
# With two or three tracks, the pairs' distances may hardly differ at all.
_MIN_SPREAD_OVER_MEAN = 0.02
# An outlier's mean distance is this many median absolute deviations above the median.
_OUTLIER_DEVIATIONS = 15
_MAX_OUTLIER_SHARE = 0.2


class Standardiser(NamedTuple):
    """Gives each dimension mean 0 and deviation 1, and drops one that varies only by rounding."""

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


def moments(distances: np.ndarray) -> np.ndarray:
    """(rows, 3): each row's count, sum and sum of squares. Those of its parts add up."""
    values = np.asarray(distances, np.float64)
    counts = np.full(len(values), values.shape[1])
    return np.column_stack([counts, values.sum(axis=1), np.einsum("ij,ij->i", values, values)])


def normal_fits(totals: np.ndarray) -> np.ndarray:
    """(rows, 2): the mean and the standard deviation (divisor n) that `moments` amount to."""
    mean = totals[:, 1] / totals[:, 0]
    return np.column_stack([mean, np.sqrt(np.maximum(totals[:, 2] / totals[:, 0] - mean**2, 0))])


def pair_scale(distances: np.ndarray) -> float:
    """The standard deviation of a square matrix's distances, less those of outlying tracks.

    One silent clip among hundreds would otherwise change how much each component counts.
    """
    totals = moments(distances)
    sums = totals[:, 1]
    fence = np.median(sums) + _OUTLIER_DEVIATIONS * np.median(np.abs(sums - np.median(sums)))
    typical = sums <= max(fence, np.quantile(sums, 1 - _MAX_OUTLIER_SHARE, method="higher"))
    total = (totals - moments(distances[:, ~typical]))[typical].sum(axis=0)
    total[0] -= typical.sum()  # a track and itself are no pair
    if total[1] <= 0:
        return 1.0
    ((mean, deviation),) = normal_fits(total[None])
    return max(deviation, _MIN_SPREAD_OVER_MEAN * mean)
