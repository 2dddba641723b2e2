"""Measures of all the distances, which only a full matrix has. None means undefined.

Each direction of a pair counts, so an asymmetric matrix needs no special case.
"""

import numpy as np

from mirex_sim.errors import MirexError
from mirex_sim.evaluation.collection import Aligned

TRIANGLES = 100_000
_SEARCH_BLOCK = 65_536


def average_distances(system: Aligned, *, as_mirex: bool = False) -> dict[str, float | None]:
    """For each kind of label, the mean distance within a class over the mean of all distances."""
    kinds = system.collection.classes
    total, within = np.float64(0), dict.fromkeys(kinds, np.float64(0))
    size = len(system.collection)
    with np.errstate(all="ignore"):
        for query in range(size):
            distances = system.full_row(query)
            if as_mirex:  # it keeps distances in single precision
                distances = distances.astype(np.float32)
            total += distances.sum(dtype=np.float64)
            for kind, classes in kinds.items():
                if classes.known[query]:
                    alike = classes.codes == classes.codes[query]
                    within[kind] += distances[alike].sum(dtype=np.float64)
        ratios = {
            kind: within[kind] / (classes.sizes - 1).sum() / (total / (size * (size - 1)))
            for kind, classes in kinds.items()
        }
    return {kind: float(ratio) if np.isfinite(ratio) else None for kind, ratio in ratios.items()}


def goodman_kruskal(same: np.ndarray, different: np.ndarray) -> float | None:
    """(C - D)/(C + D) over all couples of a same-genre and a different-genre pair.

    C counts those where the same-genre pair is nearer, D those where it is farther. Sorting both
    kinds of distance, in place, makes each count a binary search.
    """
    if not len(different):
        return None
    same.sort()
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


def triangle_inequality(distances: np.ndarray, rows: np.ndarray) -> float | None:
    """The share of random triples of `rows` in which no side is longer than the other two."""
    if len(rows) < 3:
        return None
    a, b, c = rows[np.random.default_rng(0).integers(len(rows), size=(3, TRIANGLES))]
    sides = np.array([distances[a, b], distances[b, c], distances[a, c]], dtype=np.float64)
    short, middle, long = np.sort(sides[:, (a != b) & (b != c) & (a != c)], axis=0)
    return float((long / 2 <= short / 2 + middle / 2).mean())  # halved, so that no sum overflows


def split_by_genre(system: Aligned) -> tuple[np.ndarray, np.ndarray]:
    """The distances of all same-genre pairs, and of all others."""
    genre = system.collection.genre
    same_ends = np.cumsum(genre.sizes - 1)
    different_ends = np.cumsum(len(genre.codes) - genre.sizes)
    try:
        same, different = np.empty(same_ends[-1]), np.empty(different_ends[-1])
    except MemoryError:
        cause = "too little memory to sort its distances, which takes 8 bytes for each"
        raise MirexError(f"{system.name}: {cause}") from None
    for query, code in enumerate(genre.codes):
        distances, alike, unlike = system.full_row(query), genre.codes == code, genre.codes != code
        alike[query] = False
        for target, ends, part in (
            (same, same_ends, distances[alike]),
            (different, different_ends, distances[unlike]),
        ):
            target[ends[query] - len(part) : ends[query]] = part
    return same, different
