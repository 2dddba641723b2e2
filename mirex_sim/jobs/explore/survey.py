"""What the page says of the systems: each one's neighbours, and the tracks worth hearing first."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from mirex_sim.evaluation.figures import HEADLINE_K
from mirex_sim.evaluation.neighbours import Neighbours, nearest
from mirex_sim.evaluation.reports.table import printable
from mirex_sim.evaluation.tracks import Aligned
from mirex_sim.jobs.explore.layout import MAP_DEPTH
from mirex_sim.metrics import NOBODY, likely_duplicates, occurrences

_LISTED = 100  # of the worst hubs, and of the queries on which systems differ


@dataclass(frozen=True)
class Survey:
    """All that is kept of a system once its matrix has been dropped."""

    name: str
    name_line: str
    file: str | None
    track_names: list[str]  # as its matrix spells them
    missing_tracks: int
    unfiltered: Neighbours
    filtered: Neighbours

    @classmethod
    def of(cls, system: Aligned, depth: int) -> "Survey":
        """With at least `depth` results for each track, where the matrix has so many."""
        names = [system.matrix.tracks[row] for row in system.rows]
        lists = nearest(system, max(depth, MAP_DEPTH))
        return cls(
            system.name, system.matrix.name, system.file, names, system.missing_tracks, *lists
        )


def system_data(survey: Survey, depth: int) -> dict[str, Any]:
    """A system as the page's script reads it. Tracks are given by their positions."""
    lists = occurrences(survey.unfiltered.tracks[:, :HEADLINE_K])
    hubs = np.argsort(-lists, kind="stable")[:_LISTED]
    results = [_results(survey, query, depth) for query in range(len(lists))]
    return {
        "name": printable(survey.name),
        "nameLine": printable(survey.name_line),
        "file": survey.file and printable(os.path.basename(survey.file)),
        "results": [list(row) for row in results],
        "distances": [[float(f"{distance:.6g}") for distance in row.values()] for row in results],
        "hubs": np.column_stack([hubs, lists[hubs]]).tolist(),
        "orphans": np.flatnonzero(lists == 0).tolist(),
    }


def most_disputed(lists: Sequence[Neighbours], depth: int) -> list[tuple[int, float]]:
    """The queries whose top `depth` agree least, with how many tracks two systems share on average.

    Among those that share equally many, the lower results that were kept decide. A query that some
    system has no results for shows no disagreement, and is passed over.
    """
    if len(lists) < 2:
        return []

    def shared(k: int | None) -> np.ndarray:
        pairs = combinations([each.tracks[:, :k] for each in lists], 2)
        return np.mean([_count_shared(*pair) for pair in pairs], axis=0)

    at_depth = shared(depth)
    answered = np.all([each.tracks[:, 0] != NOBODY for each in lists], axis=0)
    order = np.lexsort((shared(None), at_depth))
    return [(int(query), round(at_depth[query], 1)) for query in order[answered[order]][:_LISTED]]


def duplicate_pairs(surveys: Sequence[Survey]) -> list[dict[str, Any]]:
    """The likely duplicates under any system, first those that most systems find."""
    finders = defaultdict(list)
    for survey in surveys:
        pairs = likely_duplicates(survey.unfiltered.tracks, survey.unfiltered.distances)
        for pair in pairs.tolist():
            finders[tuple(pair)].append(printable(survey.name))
    ranked = sorted(finders, key=lambda pair: -len(finders[pair]))
    return [{"numbers": pair, "foundBy": finders[pair]} for pair in ranked]


def _results(survey: Survey, query: int, depth: int) -> dict[int, float]:
    """One list, nearest first, that holds the top `depth` both with and without the filter."""
    results: dict[int, float] = {}
    for lists, k in (survey.unfiltered, max(depth, HEADLINE_K)), (survey.filtered, depth):
        tracks, distances = lists.tracks[query, :k].tolist(), lists.distances[query, :k].tolist()
        results.update(zip(tracks, distances, strict=True))
    results.pop(NOBODY, None)
    return results


def _count_shared(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each row, the tracks that are in both. No row of either repeats a track."""
    both = np.sort(np.hstack([first, second]), axis=1)
    return ((both[:, 1:] == both[:, :-1]) & (both[:, 1:] != NOBODY)).sum(axis=1)
