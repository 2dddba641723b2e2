"""Measures of result lists. Each takes `top`, the (queries, k) array of the nearest tracks.

Precision, confusion and the counts are those of MIREX's evaluator. Accuracy and hubness follow
Schnitzer, Flexer, Schedl and Widmer, ISMIR 2011.
"""

import numpy as np

from mirex_sim.evaluation.collection import Classes
from mirex_sim.evaluation.neighbours import NOBODY

CONFIDENCE = 0.95
_RESAMPLES = 2000


def matches(top: np.ndarray, classes: Classes) -> np.ndarray:
    """For each query, how many of its results share its label."""
    return ((classes.codes[top] == classes.codes[:, None]) & (top != NOBODY)).sum(1)


def precision(top: np.ndarray, classes: Classes, *, normalised: bool = False) -> float:
    """The mean share of results with the query's label, over the queries that have one."""
    return float(
        (matches(top, classes) / _divisors(top, classes, normalised))[classes.known].mean()
    )


def random_baseline(classes: Classes) -> float | None:
    """The precision of results drawn at random."""
    others = len(classes.codes) - 1
    if not others or not classes.names:
        return None
    return float((classes.sizes[classes.known] - 1).mean() / others)


def confusion(top: np.ndarray, classes: Classes, *, normalised: bool = False) -> np.ndarray:
    """`[r, q]` is the mean share of class r among the results of queries of class q."""
    size = len(classes.names)
    cells = classes.codes[top] * size + classes.codes[:, None]
    weights = (top != NOBODY) / (_divisors(top, classes, normalised) * classes.sizes)[:, None]
    return np.bincount(cells.ravel(), weights.ravel(), size * size).reshape(size, size)


def knn_accuracy(top: np.ndarray, classes: Classes) -> float:
    """The share of queries whose results vote for their label. The nearest breaks a tied vote."""
    votes = np.where(top == NOBODY, NOBODY, classes.codes[top])
    support = np.column_stack([(votes == vote[:, None]).sum(1) for vote in votes.T])
    winners = votes[np.arange(len(votes)), (support * (top != NOBODY)).argmax(1)]
    return float((winners == classes.codes).mean())


def occurrences(top: np.ndarray) -> np.ndarray:
    """For each track, the number of result lists that it is in."""
    return np.bincount(top[top != NOBODY], minlength=len(top))


def hubness(top: np.ndarray) -> float:
    """The skewness of the occurrences; 0 if all tracks occur equally often."""
    counts = occurrences(top)
    spread = counts.std()
    # Importing scipy.stats for this would add an eighth to evaluating 7,000 tracks.
    return float(((counts - counts.mean()) ** 3).mean() / spread**3) if spread else 0.0


def confidence_interval(scores: np.ndarray, groups: np.ndarray) -> tuple[float, float] | None:
    """A percentile bootstrap of the mean score, drawing whole groups, as their scores are alike."""
    totals, sizes = np.bincount(groups, scores), np.bincount(groups)
    if len(sizes) < 2:
        return None
    # Groups with the same size and total are interchangeable, and large collections have many.
    kinds, counts = np.unique(np.column_stack([totals.round(9), sizes]), axis=0, return_counts=True)
    draws = (
        np.random.default_rng(0).multinomial(len(sizes), counts / len(sizes), _RESAMPLES) @ kinds
    )
    low, high = np.quantile(draws[:, 0] / draws[:, 1], [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def _divisors(top: np.ndarray, classes: Classes, normalised: bool) -> np.ndarray | int:
    return np.minimum(top.shape[1], classes.sizes) if normalised else top.shape[1]
