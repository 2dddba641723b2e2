"""Which systems differ, tested as MIREX does on a table of queries by systems.

Friedman's test asks whether any do. Tukey-Kramer on the mean ranks then says which. Two systems
get Wilcoxon's signed-rank test instead.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

ALPHA = 0.05
_DIGITS = 9  # means that differ by rounding alone are ties


class Pair(NamedTuple):
    """Two systems, the one that the test favours first."""

    better: str
    worse: str
    p_value: float
    significant: bool


@dataclass(frozen=True)
class Significance:
    """The outcome of a test on `samples` scores of each system, at the level `ALPHA`."""

    test: str
    samples: int
    statistic: float
    p_value: float
    mean_ranks: dict[str, float]  # best first; rank 1 is the best
    critical_difference: float | None  # None for two systems
    pairs: list[Pair]
    leading_group: list[str]  # the best, and those not significantly behind it


def places(figures: Mapping[str, float | None]) -> dict[str, int | None]:
    """Each system's place by its figure, the highest first. Equal figures share a place.

    >>> places({"a": 0.2, "b": None, "c": 0.7, "d": 0.7})
    {'c': 1, 'd': 1, 'a': 3, 'b': None}
    """
    ranks = pd.Series(figures, dtype=float).round(_DIGITS).rank(method="min", ascending=False)
    ordered = ranks.sort_values(kind="stable").items()
    return {str(name): None if np.isnan(rank) else int(rank) for name, rank in ordered}


def significance(scores: pd.DataFrame) -> Significance | None:
    """Test the rows that every system has a score for. None without two rows and two systems."""
    from scipy import stats  # half a second, which `evaluate` is spared

    scores = scores.dropna().round(_DIGITS)
    samples, systems = scores.shape
    if samples < 2 or systems < 2:
        return None
    by_sample = scores.rank(axis=1, ascending=False)
    ranks = by_sample.mean().sort_values(kind="stable").to_dict()
    all_tied = not np.ptp(scores.to_numpy(), axis=1).any()
    if systems == 2:
        test, critical = "Wilcoxon signed-rank", None
        differences = (scores.iloc[:, 0] - scores.iloc[:, 1]).round(_DIGITS).to_numpy()
        statistic, p_value = (0, 1) if all_tied else stats.wilcoxon(differences)
        # This test weighs the size of each difference, so it may disagree with the mean ranks.
        unequal = differences[differences != 0]
        lead = np.sign(unequal) @ stats.rankdata(np.abs(unequal))
        better, worse = scores.columns if lead >= 0 else scores.columns[::-1]
        ranks = {name: ranks[name] for name in (better, worse)}
        pairs = [Pair(better, worse, float(p_value), bool(p_value < ALPHA))]
    else:
        test = "Friedman"
        statistic, p_value = (0, 1) if all_tied else stats.friedmanchisquare(*scores.to_numpy().T)
        # This variance is k(k + 1)/12 less the correction for ties in MATLAB's `friedman`, whose
        # `multcompare` MIREX calls. Where all tie, any width will do.
        variance = by_sample.var(axis=1).mean() or systems * (systems + 1) / 12
        error = np.sqrt(variance / samples)
        spread = stats.studentized_range(systems, np.inf)
        critical = float(spread.isf(ALPHA) * error)
        pairs = []
        for better, worse in combinations(ranks, 2):
            gap = ranks[worse] - ranks[better]
            differs = bool(p_value < ALPHA and gap > critical)
            pairs.append(Pair(better, worse, float(spread.sf(gap / error)), differs))
    behind = {pair.worse for pair in pairs if pair.significant and pair.better == next(iter(ranks))}
    leading = [name for name in ranks if name not in behind]
    return Significance(
        test, samples, float(statistic), float(p_value), ranks, critical, pairs, leading
    )
