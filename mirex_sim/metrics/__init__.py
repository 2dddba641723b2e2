"""Measures of retrieval, as plain functions from arrays to numbers.

They share one vocabulary, for a collection of n tracks:

distances
    (n, n) finite numbers. `distances[q, r]` is from the query q to the result r. It need not be
    symmetric, and the diagonal is ignored.
neighbours
    (n, k) integers, as `nearest` gives them: each query's results, nearest first, padded with
    `NOBODY`.
labels, artists, works
    n values of any one kind. "", None, NaN and -1 mean unknown.
tags
    (n, number of tags), dense or a SciPy sparse array, not zero where a track has a tag.

Shares run from 0 to 1. A measure that its input leaves undefined is None. Bad input raises
`MirexError`.

>>> import numpy as np
>>> points = np.array([0.0, 0.1, 0.3, 5.0, 5.1, 5.3])
>>> neighbours = nearest(np.abs(points[:, None] - points), k=2)
>>> precision(neighbours, ["folk", "folk", "folk", "metal", "metal", "metal"])
1.0
"""

from mirex_sim.metrics.cliques import CliqueScores, clique_scores
from mirex_sim.metrics.duplicates import likely_duplicates
from mirex_sim.metrics.geometry import (
    average_distance,
    average_distances,
    goodman_kruskal,
    triangle_inequality,
)
from mirex_sim.metrics.hubs import always_similar, hubness, never_similar, occurrences
from mirex_sim.metrics.intervals import bootstrap_interval, bootstrap_intervals
from mirex_sim.metrics.labels import class_codes, group_codes
from mirex_sim.metrics.ranking import NOBODY, nearest
from mirex_sim.metrics.retrieval import (
    confusion,
    knn_accuracy,
    precision,
    query_precisions,
    random_baseline,
)
from mirex_sim.metrics.tags import query_tag_scores, tag_ndcg, tag_precision
from mirex_sim.metrics.triplets import triplet_agreement

__all__ = [
    "NOBODY",
    "CliqueScores",
    "always_similar",
    "average_distance",
    "average_distances",
    "bootstrap_interval",
    "bootstrap_intervals",
    "class_codes",
    "clique_scores",
    "confusion",
    "goodman_kruskal",
    "group_codes",
    "hubness",
    "knn_accuracy",
    "likely_duplicates",
    "nearest",
    "never_similar",
    "occurrences",
    "precision",
    "query_precisions",
    "query_tag_scores",
    "random_baseline",
    "tag_ndcg",
    "tag_precision",
    "triangle_inequality",
    "triplet_agreement",
]
