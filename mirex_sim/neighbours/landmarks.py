"""Coordinates for the tracks of any system, from their distances to a few of them.

This is landmark multidimensional scaling (de Silva and Tenenbaum, 2004). It needs nothing but the
system's own distance, so Gaussians, sums of components and plug-ins all become vectors.
"""

from typing import NamedTuple

import numpy as np

# More of either finds hardly more neighbours on the packaged systems.
LANDMARKS = 512
_DIMENSIONS = 128
# An axis with less than this share of the first one's variance holds only rounding.
_NEGLIGIBLE = 1e-6


class Projection(NamedTuple):
    """From squared distances to the landmarks, to coordinates."""

    offset: np.ndarray  # (landmarks,)
    axes: np.ndarray  # (landmarks, dimensions)

    @classmethod
    def fit(cls, distances: np.ndarray) -> "Projection":
        """From the distances among the landmarks, (landmarks, landmarks)."""
        squares = distances.astype(np.float64) ** 2
        means = squares.mean(axis=0)
        variances, axes = np.linalg.eigh((means + means[:, None] - squares - means.mean()) / 2)
        variances, axes = variances[-_DIMENSIONS:], axes[:, -_DIMENSIONS:]
        scales = np.where(variances > _NEGLIGIBLE * variances[-1], variances, np.inf) ** -0.5
        return cls(means.astype(np.float32), (axes * scales / -2).astype(np.float32))

    def points(self, distances: np.ndarray) -> np.ndarray:
        """(tracks, dimensions), from their distances to the landmarks, (tracks, landmarks)."""
        return (distances**2 - self.offset) @ self.axes
