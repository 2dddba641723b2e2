"""Measures of all the distances, not only the nearest.

Each direction of a pair counts, so an asymmetric matrix needs no special case. `tracks` holds the
positions of the tracks to measure, if not all: that spares a copy of a large matrix. There is then
one label for each of those.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mirex_sim._runtime.spans import spans
from mirex_sim.errors import MirexError
from mirex_sim.metrics.checks import check_distances, check_positions
from mirex_sim.metrics.labels import UNKNOWN, class_codes, class_sizes

TRIANGLES = 100_000  # the share is then good to about 0.003
_SEARCH_BLOCK = 65_536
_TILE = 256  # a square of distances and its mirror image then stay in the cache


def average_distance(
    distances: ArrayLike, labels: ArrayLike, *, tracks: ArrayLike | None = None
) -> float | None:
    """The mean distance within a class over the mean of all: MIREX's normalised average distance.

    >>> average_distance([[0, 1, 4], [1, 0, 1], [4, 1, 0]], ["pop", "pop", "jazz"])
    0.5
    """
    return average_distances(distances, [labels], tracks=tracks)[0]


def average_distances(
    distances: ArrayLike, labellings: Sequence[ArrayLike], *, tracks: ArrayLike | None = None
) -> list[float | None]:
    """`average_distance` for each of several kinds of label, for about the cost of one."""
    distances, tracks = _check(distances, tracks)
    kinds = [class_codes(labels, len(tracks)) for labels in labellings]
    members = [pd.Series(codes).groupby(codes).indices for codes in kinds]
    total, within = np.float64(0), np.zeros(len(kinds))
    with np.errstate(all="ignore"):
        for query, row in enumerate(_rows(distances, tracks)):
            total += row.sum(dtype=np.float64)
            for kind, codes in enumerate(kinds):
                if codes[query] != UNKNOWN:
                    within[kind] += row[members[kind][codes[query]]].sum(dtype=np.float64)
        pairs = [(class_sizes(codes) - 1).sum() for codes in kinds]
        ratios = within / pairs / (total / (len(tracks) * (len(tracks) - 1)))
    return [float(ratio) if np.isfinite(ratio) else None for ratio in ratios]


def goodman_kruskal(
    distances: ArrayLike, labels: ArrayLike, *, tracks: ArrayLike | None = None
) -> float | None:
    """(C - D)/(C + D), from -1 to 1, over all couples of a same-label and a different-label pair.

    C counts the couples in which the same-label pair is nearer, and D those in which it is farther,
    as in Schnitzer, Flexer, Schedl and Widmer (ISMIR 2011). It is exact, and takes up to 8 bytes
    for each distance. Tracks with an unknown label are left out.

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
    """The distances of all same-label pairs, and of all others.

    Of a symmetric matrix, one direction of each pair gives the same index for half the work.
    """
    order = np.argsort(codes, kind="stable")  # so that a class is one slice of every row
    tracks, codes = tracks[order], codes[order]
    sizes, directions = class_sizes(codes), 1 if _is_symmetric(distances) else 2
    try:
        same, different = (
            np.empty(others.sum() * directions // 2) for others in (sizes - 1, len(codes) - sizes)
        )
    except MemoryError:
        cause = "too little memory to sort the distances, which takes 8 bytes for each"
        raise MirexError(cause) from None
    rest_of_same, rest_of_different = same, different
    for query, end in enumerate(codes.searchsorted(codes, "right")):
        row, first = distances[tracks[query]], end - sizes[query]
        for alike, unlike in [
            (tracks[query + 1 : end], tracks[end:]),
            (tracks[first:query], tracks[:first]),
        ][:directions]:
            rest_of_same = _fill(rest_of_same, row.take(alike))
            rest_of_different = _fill(rest_of_different, row.take(unlike))
    return same, different


def _fill(space: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Put the values at the start of `space`, and return what is left of it."""
    space[: len(values)] = values
    return space[len(values) :]


def _is_symmetric(distances: np.ndarray) -> bool:
    return all(
        np.array_equal(distances[rows, columns], distances[columns, rows].T)
        for rows, columns in combinations_with_replacement(spans(len(distances), _TILE), 2)
    )
