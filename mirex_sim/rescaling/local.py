"""Local scaling: a distance counts for less where tracks lie far apart."""

import numpy as np

from mirex_sim.rescaling import Rescaler

# A track's neighbourhood: this share of the collection, or this many tracks if that is more.
_NEIGHBOURHOOD_SHARE = 0.1
_MIN_NEIGHBOURHOOD = 10


class Local(Rescaler):
    """A distance over the geometric mean of its two tracks' radii.

    A radius is the mean distance to the track's neighbourhood, without itself and its copies.
    """

    sample = 2048
    scale_free = True

    def fit(self, distances: np.ndarray) -> np.ndarray:
        """One over the root of each track's radius."""
        others = distances.shape[1]
        size = min(max(_MIN_NEIGHBOURHOOD, int(_NEIGHBOURHOOD_SHARE * others)), others)
        nearest = np.partition(np.where(distances > 0, distances, np.inf), size - 1)[:, :size]
        found = np.isfinite(nearest)
        total = np.where(found, nearest, 0).sum(axis=1, dtype=np.float64)
        radii = np.where(total > 0, total / np.maximum(found.sum(axis=1), 1), 1)
        return (radii**-0.5).astype(distances.dtype)

    def apply(self, tile: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        tile *= np.outer(rows, columns)
        return tile
