"""How well results share their query's label.

Precision, its baseline and confusion are those of MIREX's evaluator, MusicSimilarityTools. A track
with an unknown label is no query, and as a result it is a miss.
"""

import numpy as np
from numpy.typing import ArrayLike

from mirex_sim.metrics.checks import NOBODY, check_neighbours
from mirex_sim.metrics.intervals import mean_score
from mirex_sim.metrics.labels import UNKNOWN, class_codes, class_sizes


def query_precisions(neighbours: ArrayLike, labels: ArrayLike, k: int | None = None) -> np.ndarray:
    """For each of the n queries, the share of its first `k` results with its label, or NaN.

    >>> query_precisions([[1, 2], [0, 2], [0, 1]], ["pop", "pop", ""]).tolist()
    [0.5, 0.5, nan]
    """
    codes, found = _labels_found(neighbours, labels, k)
    return np.where(codes == UNKNOWN, np.nan, (found == codes[:, None]).mean(1))


def precision(
    neighbours: ArrayLike,
    labels: ArrayLike,
    k: int | None = None,
    *,
    normalised: bool = False,
    padding_counts: bool = True,
) -> float | None:
    """The mean share of the first `k` results (by default, of all) that have the query's label.

    MIREX calls it neighbourhood clustering. The hits are divided by k; if `normalised`, by the size
    of the query's class where that is less; and without `padding_counts`, by the number of results
    that the query has where that is less.

    >>> precision([[1, 2], [0, 2], [0, 1]], ["pop", "pop", "jazz"], k=1)
    0.6666666666666666
    """
    codes, found = _labels_found(neighbours, labels, k)
    divisors = _divisors(check_neighbours(neighbours, k), codes, normalised, padding_counts)
    return mean_score(((found == codes[:, None]).sum(1) / divisors)[codes != UNKNOWN])


def random_baseline(labels: ArrayLike) -> float | None:
    """The precision of results that are drawn at random, at any k.

    >>> random_baseline(["pop", "pop", "pop", "jazz", "jazz"])
    0.4
    """
    codes = class_codes(labels)
    mates = mean_score(class_sizes(codes)[codes != UNKNOWN] - 1)
    return None if mates is None or len(codes) < 2 else mates / (len(codes) - 1)


def confusion(
    neighbours: ArrayLike,
    labels: ArrayLike,
    k: int | None = None,
    *,
    normalised: bool = False,
    padding_counts: bool = True,
) -> np.ndarray:
    """(classes, classes): `[r, q]` is the mean share of class r in the results of class q.

    The classes are in sorted order. The options are those of `precision`.

    >>> confusion([[1], [2], [3], [2]], ["jazz", "jazz", "pop", "pop"]).tolist()
    [[0.5, 0.0], [0.5, 1.0]]
    """
    codes, found = _labels_found(neighbours, labels, k)
    divisors = _divisors(check_neighbours(neighbours, k), codes, normalised, padding_counts)
    queries, places = np.nonzero((found != UNKNOWN) & (codes != UNKNOWN)[:, None])
    classes = codes.max() + 1
    cells = found[queries, places] * classes + codes[queries]
    weights = 1 / (divisors * class_sizes(codes))[queries]
    return np.bincount(cells, weights, classes**2).reshape(classes, classes)


def knn_accuracy(neighbours: ArrayLike, labels: ArrayLike, k: int | None = None) -> float | None:
    """The share of queries whose first `k` results vote for their label, leaving one out.

    A tied vote goes to the tied label that has the nearest result. At k = 1 this is the accuracy of
    Schnitzer, Flexer, Schedl and Widmer (ISMIR 2011).

    >>> knn_accuracy([[1, 2], [2, 0], [0, 1]], ["pop", "pop", "jazz"])
    0.3333333333333333
    """
    codes, found = _labels_found(neighbours, labels, k)
    queries = np.arange(len(codes))
    ballots = (queries[:, None] * (codes.max() + 2) + found).ravel()
    _, kinds, votes = np.unique(ballots, return_inverse=True, return_counts=True)
    support = votes[kinds].reshape(found.shape) * (found != UNKNOWN)
    winners = found[queries, support.argmax(1)]  # the first of equals is the nearest
    return mean_score((winners == codes)[codes != UNKNOWN])


def _labels_found(
    neighbours: ArrayLike, labels: ArrayLike, k: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """The class of each query, and that of each of its results."""
    top = check_neighbours(neighbours, k)
    codes = class_codes(labels, len(top))
    return codes, np.where(top == NOBODY, UNKNOWN, codes[top])


def _divisors(
    top: np.ndarray, codes: np.ndarray, normalised: bool, padding_counts: bool
) -> np.ndarray:
    results = ((top != NOBODY) | padding_counts).sum(1).clip(1)
    return np.minimum(results, class_sizes(codes)) if normalised else results
