"""A mean score, and how far it can be trusted."""

import numpy as np
from numpy.typing import ArrayLike

from mirex_sim.errors import MirexError
from mirex_sim.metrics.labels import group_codes

CONFIDENCE = 0.95
_RESAMPLES = 2000
_BATCH = 100  # resamples that are in memory at once

Interval = tuple[float, float]


def mean_score(scores: np.ndarray) -> float | None:
    """The mean of the scores that are not NaN."""
    scores = scores[~np.isnan(scores)]
    return float(scores.mean()) if len(scores) else None


def bootstrap_interval(scores: ArrayLike, groups: ArrayLike | None = None) -> Interval | None:
    """The 95% interval of the mean of n scores, by a seeded percentile bootstrap.

    Tracks of one of the n `groups`, such as an artist, score alike, so groups are drawn whole.
    A NaN is no score. None for fewer than two groups.

    >>> bootstrap_interval([0, 0, 1, 1], groups=["Bach", "Bach", "Byrd", "Byrd"])
    (0.0, 1.0)
    """
    return bootstrap_intervals(np.expand_dims(scores, -1), groups)[0]


def bootstrap_intervals(
    scores: ArrayLike, groups: ArrayLike | None = None
) -> list[Interval | None]:
    """`bootstrap_interval` for each column of (n, measures) scores, for the cost of one.

    A row that holds a NaN is left out.
    """
    scores = np.asarray(scores)
    if scores.ndim != 2 or scores.dtype.kind not in "fiub" or np.isinf(scores).any():
        raise MirexError("scores must hold a finite number, or NaN, for each query")
    scored = ~np.isnan(scores).any(1)
    codes = np.arange(len(scores)) if groups is None else group_codes(groups, len(scores))
    codes = np.unique(codes[scored], return_inverse=True)[1]
    sizes = np.bincount(codes)
    if len(sizes) < 2:
        return [None] * scores.shape[1]
    totals = [np.bincount(codes, column).round(9) for column in scores[scored].T]
    # Groups with the same size and totals are interchangeable, and large collections have many.
    kinds, counts = np.unique(np.column_stack([*totals, sizes]), axis=0, return_counts=True)
    rng = np.random.default_rng(0)
    draws = np.vstack(
        [
            rng.multinomial(len(sizes), counts / len(sizes), _BATCH) @ kinds
            for _ in range(_RESAMPLES // _BATCH)
        ]
    )
    tails = [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]
    ends = np.quantile(draws[:, :-1] / draws[:, -1:], tails, axis=0)
    return [(float(low), float(high)) for low, high in ends.T]
