"""Systems scored by listeners' grades. A candidate that nobody graded counts for nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirex_sim.errors import MirexError
from mirex_sim.evaluation.collection import Aligned, unique_name
from mirex_sim.evaluation.neighbours import NOBODY, nearest
from mirex_sim.evaluation.significance import Significance, significance
from mirex_sim.formats.grades import SCALES
from mirex_sim.formats.names import match_names, some_of

CANDIDATES = 5
MIN_GRADED = 0.8  # with less, the graded candidates say too little of the rest to rank a system


class GradedSystem(NamedTuple):
    name: str
    mean: float | None  # over the graded candidates
    graded: float  # the share of its candidates that have a grade
    lowest: float  # the mean, were all the others graded 0
    highest: float  # the mean, were they graded the top of the scale
    ranked: bool


@dataclass(frozen=True)
class ListeningTest:
    """Systems graded on the same queries and scale, best first."""

    source: str
    scale: str
    queries: int
    systems: list[GradedSystem]
    significance: Significance | None


class Run(NamedTuple):
    """A system's candidates, as columns query and candidate."""

    pairs: pd.DataFrame
    # All that it chose from. Among its candidates alone, pop/01.wav could pass for rock/01.wav.
    tracks: list[str]


class Grades(NamedTuple):
    """Two tables of queries by systems: the mean grade, and the share of candidates behind it."""

    source: str
    scale: str
    means: pd.DataFrame
    graded: pd.DataFrame


def proposals(system: Aligned, queries: Sequence[int]) -> list[tuple[int, int]]:
    """A system's candidates for these queries, as (query, candidate): its filtered top 5."""
    top = nearest(system, CANDIDATES)[1].tracks
    return [(query, int(track)) for query in queries for track in top[query] if track != NOBODY]


def run_of(system: Aligned, judgments: pd.DataFrame) -> Run:
    """The run that a system would have sent to the test that gave these judgments."""
    paths, graded = system.collection.paths, list(dict.fromkeys(judgments["query"]))
    queries = sorted({place for place in match_names(graded, paths) if place is not None})
    if not queries:
        raise MirexError(
            f"no graded query is a labelled track of {system.name}: the queries are named like "
            f"{some_of(graded, 2)}, the tracks like {some_of(paths, 2)}"
        )
    rows = [(paths[query], paths[track]) for query, track in proposals(system, queries)]
    return Run(pd.DataFrame(rows, columns=["query", "candidate"], dtype=object), paths)


def split_runs(table: pd.DataFrame) -> list[tuple[str, Run]]:
    """The table of `read_runs`, by system."""
    tracks = _tracks(table)
    by_system = table.groupby("system")
    return [(name, Run(rows.drop(columns="system"), tracks)) for name, rows in by_system]


def grade(runs: dict[str, Run], judgments: pd.DataFrame) -> list[Grades]:
    """Look up each system's candidates, on each scale that the judgments use."""
    known = _tracks(judgments)
    # Several listeners may have graded one pair.
    by_pair = judgments.groupby(["query", "candidate"])[list(SCALES)].mean()
    queries = by_pair.index.unique("query")
    found = {}
    for name, run in runs.items():
        pairs = _look_up(run, known, known)
        found[name] = pairs.join(by_pair, on=["query", "candidate"]).groupby("query")
    results = []
    for scale in SCALES:
        if by_pair[scale].notna().any():
            means = {name: group[scale].mean() for name, group in found.items()}
            shares = {name: group[scale].count() / group.size() for name, group in found.items()}
            graded = pd.DataFrame(shares, index=queries, dtype=float).fillna(0)
            results.append(Grades("judgments", scale, pd.DataFrame(means, index=queries), graded))
    return results


def genre_share(run: Run, labels: pd.DataFrame) -> float | None:
    """The share of a run's labelled candidates that are in their query's genre."""
    genres = [genre or None for genre in labels["genre"]]
    pairs = _look_up(run, labels["path"].tolist(), genres).dropna()
    return float((pairs["query"] == pairs["candidate"]).mean()) if len(pairs) else None


def listening_tests(tables: Sequence[Grades]) -> list[ListeningTest]:
    """Rank the systems. Only tables with the same scale and the same queries are one test."""
    merged: list[Grades] = []
    for table in tables:
        for position, earlier in enumerate(merged):
            if joined := _join(earlier, table):
                merged[position] = joined
                break
        else:
            merged.append(table)
    return [_rank(table) for table in merged]


def _tracks(pairs: pd.DataFrame) -> list[str]:
    return list(dict.fromkeys([*pairs["query"], *pairs["candidate"]]))


def _look_up(run: Run, names: Sequence[str], values: Sequence[str | None]) -> pd.DataFrame:
    """The run's pairs, with each track replaced by the value of the name that it matches."""
    places = zip(run.tracks, match_names(run.tracks, names), strict=True)
    found = {track: values[place] for track, place in places if place is not None}
    return run.pairs.map(found.get).astype(object)


def _join(first: Grades, second: Grades) -> Grades | None:
    places = match_names(list(first.means.index), list(second.means.index))
    if first.scale != second.scale or len(places) != len(second.means) or None in places:
        return None
    means, graded = first.means.copy(), first.graded.copy()
    for name in second.means:
        column = unique_name(name, list(means))
        means[column] = second.means[name].to_numpy()[np.array(places)]
        graded[column] = second.graded[name].to_numpy()[np.array(places)]
    return Grades(f"{first.source}, {second.source}", first.scale, means, graded)


def _rank(table: Grades) -> ListeningTest:
    systems = []
    for name, means in table.means.items():
        graded = float(table.graded[name].mean())
        lowest = float((means.fillna(0) * table.graded[name]).mean())
        highest = lowest + (1 - graded) * SCALES[table.scale]
        mean = float(means.mean()) if graded else None
        ranked = round(graded, 9) >= MIN_GRADED
        systems.append(GradedSystem(name, mean, graded, lowest, highest, ranked))
    systems.sort(key=lambda system: -(system.mean or 0) if system.ranked else np.inf)
    tested = significance(table.means[[system.name for system in systems if system.ranked]])
    return ListeningTest(table.source, table.scale, len(table.means), systems, tested)
