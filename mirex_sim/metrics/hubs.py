"""How evenly the tracks turn up as results. No labels are needed."""

import numpy as np
from numpy.typing import ArrayLike

from mirex_sim.metrics.checks import NOBODY, check_neighbours


def occurrences(neighbours: ArrayLike, k: int | None = None) -> np.ndarray:
    """For each of the n tracks, how many queries have it among their first `k` results.

    >>> occurrences([[1], [0], [0]]).tolist()
    [2, 1, 0]
    """
    top = check_neighbours(neighbours, k)
    return np.bincount(top[top != NOBODY], minlength=len(top))


def hubness(neighbours: ArrayLike, k: int | None = None) -> float:
    """The skewness of the `occurrences`: 0 if they are even, and high if a few tracks are hubs.

    As in Schnitzer, Flexer, Schedl and Widmer (ISMIR 2011), who take k = 5.

    >>> round(hubness([[1], [0], [0], [0]]), 3)
    0.816
    """
    counts = occurrences(neighbours, k)
    spread = counts.std()
    # Importing scipy.stats for this would add an eighth to evaluating 7,000 tracks.
    return float(((counts - counts.mean()) ** 3).mean() / spread**3) if spread else 0.0


def never_similar(neighbours: ArrayLike, k: int | None = None) -> float:
    """The share of tracks that are among no query's first `k` results, as MIREX reports it.

    >>> never_similar([[1], [0], [0], [0]])
    0.5
    """
    return float((occurrences(neighbours, k) == 0).mean())


def always_similar(neighbours: ArrayLike, k: int | None = None) -> int:
    """The most queries that have one track among their first `k` results, as MIREX reports it.

    >>> always_similar([[1], [0], [0], [0]])
    3
    """
    return int(occurrences(neighbours, k).max())
