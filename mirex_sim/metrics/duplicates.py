"""Tracks that are probably one recording: easy hits for each other, which raise every score."""

import numpy as np
from numpy.typing import ArrayLike

from mirex_sim.errors import MirexError
from mirex_sim.metrics.checks import NOBODY, check_neighbours

DUPLICATE_DEPTH = 10  # the results that are looked at
_YARDSTICK = 3  # past a third copy, but still on the album, whose tracks are all near
# Either pair of limits will do: on the distance as a share of the third result's, and on the
# median relative difference between the two tracks' distances. The second is for rescaled ones,
# which magnify both. They were set on re-encoded, quieter and shifted copies of Emotify clips.
_LIMITS = ((0.25, 0.04), (0.0005, 0.25))


def likely_duplicates(neighbours: ArrayLike, distances: ArrayLike) -> np.ndarray:
    """(pairs, 2) positions of tracks that seem to be the same recording, the nearest pair first.

    `neighbours` are the results without an artist filter, and `distances` has their distances in
    the same shape, so a sparse matrix serves as well as a full one. The first ten are used.

    Being near is not enough, since rescaling brings all near neighbours close to 0. Two tracks are
    listed if each is far nearer to the other than to its third result, and both are at nearly the
    same distances from the rest. Two tracks at distance 0 are listed, unless most tracks have only
    such results.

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
    last, third = (np.fmax.reduce(found[:, :depth], axis=1) for depth in (None, _YARDSTICK))
    first, place = np.nonzero((found >= 0) & (found <= max(_LIMITS)[0] * third[:, None]))
    second, apart = top[first, place], found[first, place]
    with np.errstate(all="ignore"):
        gap = apart / np.minimum(third[first], third[second])
        # Rank by rank, so that it does not matter which results swap places or drop off the end.
        changes = np.ma.masked_invalid(np.abs(np.log(found[first, 1:] / found[second, 1:])))
    change = np.ma.median(changes, axis=1).filled(np.inf) if changes.size else np.inf
    alike = np.any([(gap <= near) & (change <= like) for near, like in _LIMITS], axis=0)
    listed = np.where(apart == 0, np.mean(last == 0) < 0.5, alike)
    pairs = np.sort(np.column_stack([first, second]))[listed][apart[listed].argsort(kind="stable")]
    return pairs[np.sort(np.unique(pairs, axis=0, return_index=True)[1])]
