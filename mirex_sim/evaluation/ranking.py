"""Systems in order by one kind of ground truth, and the test of their differences."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from mirex_sim.evaluation.figures import Evaluation, Truth
from mirex_sim.evaluation.significance import Significance, places, significance


@dataclass(frozen=True)
class Ranking:
    """`places` is best first. A system has none if its figure is missing, or of other tracks."""

    measure: str
    places: dict[str, int | None]
    significance: Significance | None
    unit: str  # what the test's samples are


def rank(
    systems: Sequence[Evaluation],
    truth: Truth,
    *,
    per_artist: bool = False,
    untested: Mapping[str, float | None] | None = None,
) -> Ranking:
    """Rank the systems that were scored on the same tracks and queries, the most that any was.

    A system that was scored on fewer had another task, often an easier one. `untested` are further
    systems of the same task, of which only the mean is known.
    """
    by_task: dict[tuple[frozenset, frozenset], list[Evaluation]] = defaultdict(list)
    for system in systems:
        queries = system.headlines[truth].scores.index
        by_task[frozenset(system.per_query.index), frozenset(queries)].append(system)
    fullest = max(by_task, key=lambda task: (*map(len, task), len(by_task[task])))
    ranked = {system.name: system.headlines[truth] for system in by_task[fullest]}

    scores = pd.DataFrame(
        {
            name: headline.scores.groupby(headline.groups).mean() if per_artist else headline.scores
            for name, headline in ranked.items()
            if headline.value is not None
        }
    )
    figures = {s.name: ranked[s.name].value if s.name in ranked else None for s in systems}
    headline = next(iter(ranked.values()))
    return Ranking(
        headline.title,
        places(figures | dict(untested or {})),
        significance(scores),
        headline.group_unit if per_artist else headline.unit,
    )
