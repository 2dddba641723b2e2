"""Telling similarities from distances, and turning them into distances."""

import logging
import math

import numpy as np

from mirex_sim.formats.matrices.faults import Faults

log = logging.getLogger(__name__)

ADVICE = "pass `similarities=True` to read them as such"
READ_AS_DISTANCES = "these are distances, not similarities, and are read as distances"
MOSTLY = 0.8

_SAMPLE = 128  # tracks, which is plenty to see either sign
_BEYOND_CHANCE = 4  # standard deviations
_LOST = 1e-9  # a similarity under this share of the largest has few digits left in a difference


def settle(
    values: np.ndarray, queries: np.ndarray, faults: Faults, *, similarities: bool, owned: bool
) -> np.ndarray:
    """The rows of these `queries` as distances. Similarities that were not declared are a fault.

    Two signs tell them apart. A track is most like itself, so the diagonal lies at the near end;
    and what is near to a near track is near too. The second sign decides for the systems that
    put a large distance on the diagonal, or a zero among similarities.
    """
    rows = _sample(len(queries))
    sample, own = values[rows], values[rows, queries[rows], None]
    below, above = (sample < own).sum(), (sample > own).sum()
    diagonal = below / max(below + above, 1)  # 0 for distances, 1 for similarities
    transitivity = _transitivity(sample[:, queries[rows]])

    if similarities:
        if diagonal > 1 - MOSTLY or transitivity > -_BEYOND_CHANCE / 2:
            values = values.astype(np.float64, copy=not owned)
            invert(values, (np.arange(len(queries)), queries))
        else:  # as one of several systems that are compared
            log.warning("%s", faults.error(None, READ_AS_DISTANCES))
    elif (diagonal > MOSTLY and transitivity > -_BEYOND_CHANCE) or (
        diagonal > 1 - MOSTLY and transitivity > _BEYOND_CHANCE
    ):
        cause = "these are similarities, not distances: the diagonal holds the large values"
        faults.unreadable(None, f"{cause}; {ADVICE}")
    elif transitivity > _BEYOND_CHANCE:
        cause = "read as distances for their diagonal, but they behave as similarities"
        log.warning("%s", faults.error(None, f"{cause}; {ADVICE}"))
    return values


def behave_as_similarities(values: np.ndarray, queries: np.ndarray) -> bool:
    """Whether, in the rows of these `queries`, it is the large values that chain as near ones do.

    That is so for similarities whose diagonal was set to zero. It is also so for the distances of
    a system that is worse than chance, so such values are scored as they stand, under a doubt.
    """
    rows = _sample(len(queries))
    return _transitivity(values[np.ix_(rows, queries[rows])]) > _BEYOND_CHANCE


def invert(values: np.ndarray, own: tuple[np.ndarray, ...]) -> None:
    """Turn similarities into distances in place, with 0 at the places of `own`.

    The distance is top - s, where top is 1 or the largest similarity if that is more. Where that
    would round small similarities to one value, it is log(top / s).
    """
    values[own] = 0
    top = values.max(initial=1)
    smallest = values.min(where=values > 0, initial=top)
    if smallest < _LOST * top and values.min() >= 0:
        np.log(np.maximum(values, smallest / 2 or smallest, out=values), out=values)
        top = math.log(top)
    np.subtract(top, values, out=values)
    values[own] = 0


def _sample(size: int) -> np.ndarray:
    return np.unique(np.linspace(0, size - 1, _SAMPLE).astype(int))


def _transitivity(square: np.ndarray) -> float:
    """Positive for similarities and negative for distances, in standard deviations of chance.

    It sums the products of the three centred ranks around each triangle of tracks. Two close
    pairs in a triangle make the third pair close, and two far ones rarely do.
    """
    size = len(square)
    if size < 5:  # centring leaves too little of four tracks' six pairs
        return 0
    ordered = np.sort(square, axis=None)
    ranks = np.searchsorted(ordered, square) + np.searchsorted(ordered, square, "right")
    pairs = (ranks + ranks.T) * (1 - np.eye(size))
    # Centred without the diagonal, after Székely and Rizzo, 2014.
    sums = pairs.sum(axis=1) / (size - 2)
    centred = pairs - sums - sums[:, None] + sums.sum() / (size - 1)
    np.fill_diagonal(centred, 0)
    spread = math.sqrt((centred**2).sum() / (size * (size - 1)))
    if spread < 1e-6:
        return 0
    triangles = (centred @ centred * centred).sum() / 6
    return triangles / spread**3 / math.sqrt(math.comb(size, 3))
