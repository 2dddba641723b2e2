"""Pampalk's models of how the ear weighs and blurs changes in loudness."""

from functools import cache

import numpy as np


def fluctuation_strength(hertz: np.ndarray) -> np.ndarray:
    """The weight of each modulation rate, greatest at 4 Hz, where it is 1/2."""
    return (1 / (hertz / 4 + 4 / hertz)).astype(np.float32)


@cache
def blur(size: int) -> np.ndarray:
    """A (size, size) matrix that spreads each value over four neighbours on either side."""
    gaps = np.abs(np.subtract.outer(range(size), range(size)))
    weights = np.array([1, 0.5, 0.25, 0.1, 0.05, 0], np.float32)[np.minimum(gaps, 5)]
    return weights / weights.sum(axis=1, keepdims=True)
