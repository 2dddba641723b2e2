"""Systems scored by listeners' grades. A candidate that nobody graded counts for nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from mirex_sim.errors import MirexError
from mirex_sim.evaluation import listeners
from mirex_sim.evaluation.alignment import unique_name
from mirex_sim.evaluation.catalogue import Catalogue
from mirex_sim.evaluation.listeners import PAIR, Agreement, Listener, grades_left_out
from mirex_sim.evaluation.neighbours import nearest
from mirex_sim.evaluation.omissions import LeftOut
from mirex_sim.evaluation.significance import Significance, places, significance
from mirex_sim.evaluation.tracks import Aligned
from mirex_sim.formats.grades import SCALES
from mirex_sim.formats.names import match_names, some_of
from mirex_sim.metrics import NOBODY

CANDIDATES = 5
JUDGMENTS = "judgments"  # the source of a test that was scored from single grades
MIN_GRADED = 0.8  # with less, the graded candidates say too little of the rest to rank a system


class GradedSystem(NamedTuple):
    """A system's row in a listening test."""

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
    places: dict[str, int | None]  # equal means share one; None for a system that is not ranked
    all_queries: bool = True  # False if only the graded ones are known, so that more may be due


class Run(NamedTuple):
    """A system's candidates, as columns query and candidate."""

    pairs: pd.DataFrame
    # All that it chose from. Among its candidates alone, pop/01.wav could pass for rock/01.wav.
    tracks: list[str]
    all_queries: bool = True  # False if its queries are just those that the judgments name


class Grades(NamedTuple):
    """Two tables of queries by systems: the mean grade, and the share of candidates behind it."""

    source: str
    scale: str
    means: pd.DataFrame
    graded: pd.DataFrame
    all_queries: bool = True


@dataclass(frozen=True)
class Judged:
    """What a set of judgments says of the systems, and of those who gave them."""

    grades: list[Grades] = field(default_factory=list)  # on each scale that was used
    listeners: list[Listener] = field(default_factory=list)
    agreements: list[Agreement] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)


def proposals(system: Aligned, queries: Sequence[int]) -> list[tuple[int, int]]:
    """A system's candidates for these queries, as (query, candidate): its filtered top 5."""
    top = nearest(system, CANDIDATES)[1].tracks
    return [(query, int(track)) for query in queries for track in top[query] if track != NOBODY]


def run_of(system: Aligned, judgments: pd.DataFrame) -> Run:
    """The run that a system would have sent to the test that gave these judgments."""
    paths = system.collection.paths
    rows = Catalogue(paths).rename(judgments)
    queries = np.flatnonzero(pd.Index(paths).isin(rows["query"][rows["known_query"]])).tolist()
    pairs = [(paths[query], paths[track]) for query, track in proposals(system, queries)]
    return Run(pd.DataFrame(pairs, columns=PAIR, dtype=object), paths, all_queries=False)


def split_runs(table: pd.DataFrame) -> list[tuple[str, Run]]:
    """The table of `read_runs`, by system."""
    tracks = list(dict.fromkeys([*table["query"], *table["candidate"]]))
    by_system = table.groupby("system")
    return [(name, Run(rows.drop(columns="system"), tracks)) for name, rows in by_system]


def judge(runs: dict[str, Run], judgments: pd.DataFrame) -> Judged:
    """Look up each system's candidates in a table such as `read_judgments` gives.

    The queries are all that were asked, graded or not, so unfinished work shows as such. The
    grades that several listeners gave one pair are averaged.
    """
    catalogue = Catalogue()
    proposed = {name: run.pairs.map(catalogue.add(run.tracks).get) for name, run in runs.items()}
    rows = catalogue.rename(judgments)
    if not rows["known_query"].any():
        raise MirexError(
            "no graded query is a track of the systems: the queries are named like "
            f"{some_of(list(rows['query'].unique()), 2)}, the tracks like "
            f"{some_of(catalogue.tracks, 2)}. Give the collection that the pool was drawn from"
        )
    counted, left_out = listeners.count_once(rows)
    every_pair = pd.MultiIndex.from_frame(pd.concat(proposed.values()))
    known = counted["known_query"] & counted["known_candidate"]
    used = known & pd.MultiIndex.from_frame(counted[PAIR]).isin(every_pair)
    left_out += grades_left_out(counted[~known], "of a track that is not among those scored")
    left_out += grades_left_out(counted[known & ~used], "of a pair that no system proposes")

    queries = pd.Index(sorted({*rows["query"][rows["known_query"]], *every_pair.unique("query")}))
    by_pair = counted[used].groupby(PAIR)[list(SCALES)].mean()
    found = {
        name: pairs.join(by_pair, on=PAIR).groupby("query") for name, pairs in proposed.items()
    }
    graders = listeners.progress(counted)
    all_queries = any(each.asked for each in graders) or any(r.all_queries for r in runs.values())
    grades = []
    for scale in SCALES:
        if counted[scale].notna().any():
            means = {name: group[scale].mean() for name, group in found.items()}
            shares = {name: group[scale].count() / group.size() for name, group in found.items()}
            graded = pd.DataFrame(shares, index=queries, dtype=float).fillna(0)
            table = pd.DataFrame(means, index=queries)
            grades.append(Grades(JUDGMENTS, scale, table, graded, all_queries))
    return Judged(grades, graders, listeners.agreements(counted), left_out)


def genre_share(run: Run, labels: pd.DataFrame) -> float | None:
    """The share of a run's labelled candidates that are in their query's genre."""
    genres = [genre or None for genre in labels["genre"]]
    found = zip(run.tracks, match_names(run.tracks, labels["path"].tolist()), strict=True)
    genre_of = {track: genres[place] for track, place in found if place is not None}
    pairs = run.pairs.map(genre_of.get).dropna()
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


def _join(first: Grades, second: Grades) -> Grades | None:
    rows = match_names(list(first.means.index), list(second.means.index))
    if first.scale != second.scale or len(rows) != len(second.means) or None in rows:
        return None
    means, graded = first.means.copy(), first.graded.copy()
    for name in second.means:
        column = unique_name(name, list(means))
        means[column] = second.means[name].to_numpy()[np.array(rows)]
        graded[column] = second.graded[name].to_numpy()[np.array(rows)]
    all_queries = first.all_queries or second.all_queries
    return Grades(f"{first.source}, {second.source}", first.scale, means, graded, all_queries)


def _rank(table: Grades) -> ListeningTest:
    means, shares = table.means.mean(), table.graded.mean()
    placed = places(means.where(shares.round(9) >= MIN_GRADED).to_dict())
    systems = []
    for name, place in placed.items():
        graded = float(shares[name])
        lowest = float((table.means[name].fillna(0) * table.graded[name]).mean())
        highest = lowest + (1 - graded) * SCALES[table.scale]
        mean = float(means[name]) if graded else None
        systems.append(GradedSystem(name, mean, graded, lowest, highest, place is not None))
    tested = significance(table.means[[system.name for system in systems if system.ranked]])
    return ListeningTest(
        table.source, table.scale, len(table.means), systems, tested, placed, table.all_queries
    )
