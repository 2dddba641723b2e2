"""How early the other versions of a work are found, as in MIREX's Audio Cover Song task."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mirex_sim.metrics.checks import check_distances, check_k
from mirex_sim.metrics.labels import class_codes, class_sizes
from mirex_sim.metrics.ranking import Candidates

TOP = 10  # MIREX counts the covers among the first ten


class CliqueScores(NamedTuple):
    """Means over the queries. The first result has rank 1."""

    map: float  # of average precision: the precision at each cover's rank, averaged
    mrr: float  # of 1 / the rank of the first cover
    mean_first_rank: float
    in_top: float  # of the number of covers among the first k


def clique_scores(distances: ArrayLike, works: ArrayLike, k: int = TOP) -> CliqueScores | None:
    """MAP, MRR, the mean rank of the first cover, and the mean number among the first `k`.

    The tracks of one work are covers of each other, and each is a query. A track without a cover
    stays among the candidates, as a distractor.

    >>> clique_scores([[0, 2, 1], [2, 0, 3], [1, 3, 0]], ["Yesterday", "Yesterday", ""])
    CliqueScores(map=0.75, mrr=0.75, mean_first_rank=1.5, in_top=1.0)
    """
    distances, k = check_distances(distances), check_k(k)
    codes = class_codes(works, len(distances))
    scores = [
        query_clique_scores(Candidates.of(distances, query), codes, k)
        for query in np.flatnonzero(class_sizes(codes) > 1).tolist()
    ]
    return CliqueScores(*np.mean(scores, axis=0).tolist()) if scores else None


def query_clique_scores(candidates: Candidates, codes: np.ndarray, k: int = TOP) -> CliqueScores:
    """The scores of one query that has a cover. What a short list of results leaves open is NaN."""
    work = codes[candidates.query]
    ranks = candidates.ranks(codes[candidates.tracks] == work)
    all_found = len(ranks) == np.count_nonzero(codes == work) - 1
    first = ranks[0] if len(ranks) else np.nan
    return CliqueScores(
        np.mean(np.arange(1, len(ranks) + 1) / ranks) if all_found else np.nan,
        1 / first,
        first,
        (ranks <= k).sum() if all_found or len(candidates.tracks) >= k else np.nan,
    )
