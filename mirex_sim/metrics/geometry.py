"""Measures of all the distances, not only the nearest.

Each direction of a pair counts, so an asymmetric matrix needs no special case. `tracks` holds the
positions of the tracks to measure, if not all: that spares a copy of a large matrix. There is then
one label for each of those.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from mirex_sim.errors import MirexError
from mirex_sim.metrics.checks import check_distances, check_positions
from mirex_sim.metrics.labels import UNKNOWN, class_codes, class_sizes

TRIANGLES = 100_000  # the share is then good to about 0.003
_SEARCH_BLOCK = 65_536


def average_distance(
    distances: ArrayLike, labels: ArrayLike, *, tracks: ArrayLike | None = None
) -> float | None:
    """The mean distance within a class over the mean of all: MIREX's normalised average distance.

    >>> average_distance([[0, 1, 4], [1, 0, 1], [4, 1, 0]], ["pop", "pop", "jazz"])
    0.5
    """
    distances, tracks = _check(distances, tracks)
    codes = class_codes(labels, len(tracks))
    pairs = (class_sizes(codes) - 1).sum()
    if not pairs:
        return None
    total = within = np.float64(0)
    with np.errstate(all="ignore"):
        for code, row in zip(codes, _rows(distances, tracks), strict=True):
            total += row.sum(dtype=np.float64)
            if code != UNKNOWN:
                within += row[codes == code].sum(dtype=np.float64)
        ratio = within / pairs / (total / (len(codes) * (len(codes) - 1)))
    return float(ratio) if np.isfinite(ratio) else None


def goodman_kruskal(
    distances: ArrayLike, labels: ArrayLike, *, tracks: ArrayLike | None = None
) -> float | None:
    """(C - D)/(C + D), from -1 to 1, over all couples of a same-label and a different-label pair.

    C counts the couples in which the same-label pair is nearer, and D those in which it is farther,
    as in Schnitzer, Flexer, Schedl and Widmer (ISMIR 2011). It is exact, and takes 8 bytes for each
    distance. Tracks with an unknown label are left out.

    >>> goodman_kruskal([[0, 1, 4], [1, 0, 2], [4, 2, 0]], ["pop", "pop", "jazz"])
    1.0
    """
    distances, tracks = _check(distances, tracks)
    codes = class_codes(labels, len(tracks))
    same, different = _split(distances, tracks[codes != UNKNOWN], codes[codes != UNKNOWN])
    same.sort()  # each count is then a binary search
    different.sort()
    concordant = discordant = 0
    for start in range(0, len(same), _SEARCH_BLOCK):
        block = same[start : start + _SEARCH_BLOCK]
        # Searching only the stretch that the block spans keeps the search in the cache.
        first, last = different.searchsorted(block[0]), different.searchsorted(block[-1], "right")
        stretch = different[first:last]
        discordant += int((first + stretch.searchsorted(block, "left")).sum())
        concordant += int((len(different) - first - stretch.searchsorted(block, "right")).sum())
    couples = concordant + discordant
    return (concordant - discordant) / couples if couples else None


def triangle_inequality(distances: ArrayLike, *, tracks: ArrayLike | None = None) -> float | None:
    """The share of seeded random triples in which no side is longer than the other two together.

    >>> triangle_inequality([[0, 1, 4], [1, 0, 2], [4, 2, 0]])
    0.0
    """
    distances, tracks = _check(distances, tracks)
    if len(tracks) < 3:
        return None
    a, b, c = tracks[np.random.default_rng(0).integers(len(tracks), size=(3, TRIANGLES))]
    sides = np.array([distances[a, b], distances[b, c], distances[a, c]], dtype=np.float64)
    short, middle, long = np.sort(sides[:, (a != b) & (b != c) & (a != c)], axis=0)
    return float((long / 2 <= short / 2 + middle / 2).mean())  # halved, so that no sum overflows


def _check(distances: ArrayLike, tracks: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    distances = check_distances(distances)
    if tracks is None:
        return distances, np.arange(len(distances))
    return distances, check_positions(tracks, len(distances), "tracks").ravel()


def _rows(distances: np.ndarray, tracks: np.ndarray) -> Iterator[np.ndarray]:
    """Each track's distances to all of them, with 0 for itself."""
    for place, track in enumerate(tracks):
        row = distances[track].take(tracks)
        row[place] = 0
        yield row


def _split(
    distances: np.ndarray, tracks: np.ndarray, codes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The distances of all same-label pairs, and of all others."""
    sizes = class_sizes(codes)
    try:
        same, different = np.empty((sizes - 1).sum()), np.empty((len(codes) - sizes).sum())
    except MemoryError:
        cause = "too little memory to sort the distances, which takes 8 bytes for each"
        raise MirexError(cause) from None
    same_ends, different_ends = np.cumsum(sizes - 1), np.cumsum(len(codes) - sizes)
    for query, row in enumerate(_rows(distances, tracks)):
        alike, unlike = codes == codes[query], codes != codes[query]
        alike[query] = False
        for target, end, values in (
            (same, same_ends[query], row[alike]),
            (different, different_ends[query], row[unlike]),
        ):
            target[end - len(values) : end] = values
    return same, different
