"""How well results share their query's tags.

A query counts if some candidate has a tag in common with it. The candidates are all other tracks,
less those of the query's artist if `artists` is given. Give `nearest` the same `artists`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mirex_sim.errors import MirexError
from mirex_sim.metrics.checks import NOBODY, check_k, check_neighbours
from mirex_sim.metrics.intervals import mean_score
from mirex_sim.metrics.labels import group_codes

_BLOCK_CELLS = 500_000  # pairs of tracks at a time, so that they stay in the cache


def tag_precision(
    neighbours: ArrayLike, tags: Any, k: int | None = None, *, artists: ArrayLike | None = None
) -> float | None:
    """The mean share of the first `k` results that have a tag in common with the query.

    >>> tag_precision([[1, 2], [2, 0], [0, 1]], [[1, 1, 0], [1, 0, 0], [0, 0, 1]])
    0.5
    """
    top = check_neighbours(neighbours, k)
    return mean_score(query_tag_scores(top, tags, [top.shape[1]], artists=artists)[0])


def tag_ndcg(
    neighbours: ArrayLike, tags: Any, k: int | None = None, *, artists: ArrayLike | None = None
) -> float | None:
    """The mean normalised discounted cumulative gain of the first `k` results, from 0 to 1.

    A result's gain is the Jaccard index of its tags and the query's, and its discount is
    1/log2(rank + 1). The sum is divided by that of the candidates' best order.

    >>> round(tag_ndcg([[1, 2], [2, 0], [0, 1]], [[1, 1, 0], [1, 0, 0], [0, 0, 1]]), 3)
    0.815
    """
    top = check_neighbours(neighbours, k)
    return mean_score(query_tag_scores(top, tags, [top.shape[1]], artists=artists)[1])


def query_tag_scores(
    neighbours: ArrayLike, tags: Any, ks: Sequence[int], *, artists: ArrayLike | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's precision and nDCG, both as (n, len(ks)), with NaN where it does not count."""
    depths = np.array([check_k(k) for k in ks], dtype=int)
    top = check_neighbours(neighbours, max(ks, default=0))
    groups = np.arange(len(top)) if artists is None else group_codes(artists, len(top))
    if ((groups[top] == groups[:, None]) & (top != NOBODY)).any():
        raise MirexError("neighbours holds tracks by the query's artist; give nearest the artists")
    gains, ideal = _gains(top, _check_tags(tags, len(top)), groups)
    discounts = 1 / np.log2(np.arange(top.shape[1]) + 2)
    gained, possible = ((g * discounts).cumsum(1)[:, depths - 1] for g in (gains, ideal))
    possible[possible == 0] = np.nan
    precisions = (gains > 0).cumsum(1)[:, depths - 1] / depths
    return np.where(np.isnan(possible), np.nan, precisions), gained / possible


def _check_tags(tags: Any, size: int) -> Any:
    from scipy import sparse  # only tags need it

    table = tags if sparse.issparse(tags) else np.asarray(tags)
    if table.ndim != 2 or table.shape[0] != size or table.dtype.kind not in "fiub":
        raise MirexError(
            f"tags must be zeros and ones, a row for each of the {size} tracks and a column for "
            f"each tag, not {table.dtype} of shape {table.shape}"
        )
    table = sparse.csr_array(table, dtype=np.float32)
    if np.isnan(table.data).any():
        raise MirexError("the tags hold NaN")
    return (table != 0).astype(np.float32)


def _gains(top: np.ndarray, tags: Any, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gains of each query's results, and of as many of its best candidates."""
    size, depth = top.shape
    counts = tags.sum(axis=1).astype(np.float64)
    gains, ideal = np.zeros((2, size, depth))
    tagged, step = np.flatnonzero(counts), max(_BLOCK_CELLS // size, 1)
    for start in range(0, len(tagged), step):
        queries = tagged[start : start + step]
        own = tags[queries]
        used = np.unique(own.indices)  # a folksonomy has far more tags than a few tracks do
        shared = np.ascontiguousarray((tags[:, used] @ own[:, used].toarray().T).T)
        jaccard = shared / (counts[queries, None] + counts - shared)
        jaccard[groups[queries, None] == groups] = 0
        gains[queries] = np.take_along_axis(jaccard, top[queries], 1) * (top[queries] != NOBODY)
        jaccard.sort()  # with so many equal values, this outruns a partition
        ideal[queries, :size] = jaccard[:, ::-1][:, :depth]
    return gains, ideal
