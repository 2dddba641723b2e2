"""Tracks that are probably one recording: easy hits for each other, which raise every score."""

import numpy as np
from numpy.typing import ArrayLike

from mirex_sim.errors import MirexError
from mirex_sim.metrics.checks import NOBODY, check_neighbours

DUPLICATE_DEPTH = 10  # the results that are looked at
_GAP = 0.25
_LIKENESS = 0.05


def likely_duplicates(neighbours: ArrayLike, distances: ArrayLike) -> np.ndarray:
    """(pairs, 2) positions of tracks that seem to be the same recording, the nearest pair first.

    `neighbours` are the results without an artist filter, and `distances` has their distances in
    the same shape, so a sparse matrix serves as well as a full one. The first ten are used.

    Being near is not enough, since rescaling brings all near neighbours close to 0. Two tracks are
    listed if each is far nearer to the other than to its last result, and both are at nearly the
    same distances from the rest. Two tracks at distance 0 are listed unless most tracks have such a
    neighbour.

    >>> from mirex_sim.metrics import nearest
    >>> points = np.array([0, 10, 10.01, 17, 30, 38])
    >>> distances = np.abs(points[:, None] - points)
    >>> neighbours = nearest(distances, 5)
    >>> likely_duplicates(neighbours, np.take_along_axis(distances, neighbours, 1)).tolist()
    [[1, 2]]
    """
    top = check_neighbours(neighbours)
    if np.shape(distances) != top.shape:
        raise MirexError(f"distances must have the shape of neighbours, {top.shape}")
    found = np.where(top == NOBODY, np.nan, distances)[:, :DUPLICATE_DEPTH]
    top = top[:, :DUPLICATE_DEPTH]
    last = np.fmax.reduce(found, axis=1)
    first, place = np.nonzero((found >= 0) & (found <= _GAP * last[:, None]))
    second, apart = top[first, place], found[first, place]
    # Sorted distances, so that results that swap places at the list's end make no difference.
    with np.errstate(all="ignore"):
        change = np.fmax.reduce(np.abs(found[first] / found[second] - 1), axis=1)
    alike = (apart <= _GAP * last[second]) & (change <= _LIKENESS)
    same = (apart == 0) & (np.mean(last == 0) < 0.5)
    order = np.argsort(apart, kind="stable")
    pairs = np.sort(np.column_stack([first, second]))[order][np.where(apart, alike, same)[order]]
    return pairs[np.sort(np.unique(pairs, axis=0, return_index=True)[1])]
