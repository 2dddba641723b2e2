"""Agreement with listeners who said which of two tracks is more like a third."""

import numpy as np
from numpy.typing import ArrayLike

from mirex_sim.errors import MirexError
from mirex_sim.metrics.checks import check_distances, check_positions
from mirex_sim.metrics.intervals import mean_score


def triplet_agreement(distances: ArrayLike, triplets: ArrayLike) -> float | None:
    """The share of triplets whose positive is nearer to the anchor than the negative is.

    `triplets` is (m, 3): the positions of anchor, positive and negative. A tie counts half, and
    chance is 0.5.

    >>> triplet_agreement([[0, 1, 2], [1, 0, 1], [2, 1, 0]], [[0, 1, 2], [1, 0, 2]])
    0.75
    """
    distances = check_distances(distances)
    triplets = check_positions(triplets, len(distances), "triplets")
    if triplets.shape[1:] != (3,):
        raise MirexError(f"triplets must have the shape (m, 3), not {triplets.shape}")
    anchors, positives, negatives = triplets.T
    return mean_score(agreements(distances[anchors, positives], distances[anchors, negatives]))


def agreements(to_positive: np.ndarray, to_negative: np.ndarray) -> np.ndarray:
    """For each triplet, from its anchor's two distances: 1, 0.5 for a tie, or 0."""
    return (to_positive < to_negative) + (to_positive == to_negative) / 2
