"""What an evaluation holds. The attributes are the keys of its JSON."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from mirex_sim.evaluation.listening import Run
from mirex_sim.evaluation.neighbours import ByK
from mirex_sim.evaluation.omissions import LeftOut
from mirex_sim.metrics.intervals import Interval

DEFAULT_KS = (1, 5, 10, 20, 50)  # MIREX's four, and the nearest neighbour
HEADLINE_K = 5  # MIREX's listeners grade the top 5
NOT_IN_JSON = {"json": False}

Truth = Literal["genre", "tags", "cliques", "triplets"]


class Hub(NamedTuple):
    """A track that is in many result lists of the headline's length."""

    track: str
    genre: str  # "" if unknown
    lists: int
    other_genre_lists: int


class Duplicate(NamedTuple):
    """Two tracks that are probably one recording."""

    first: str
    second: str
    distance: float
    same_artist: bool  # if so, the artist filter keeps them from being each other's hit


@dataclass(frozen=True, eq=False)
class Headline:
    """The one measure, from 0 to 1, by which a kind of ground truth ranks systems."""

    title: str
    value: float | None
    interval: Interval | None
    chance: float | None
    scores: pd.Series  # that `value` is the mean of: what significance is tested on
    groups: np.ndarray  # for each score, its group of scores that are alike
    unit: str = "queries"
    group_unit: str = "artists"
    is_share: bool = True  # and so reads as a percentage


@dataclass(frozen=True)
class TagFigures:
    """Means over the `queries` that have a candidate with a tag in common."""

    queries: int
    candidates: int  # the tracks that are searched, with or without tags
    artist_filtered: bool
    precision: ByK[float]
    precision_interval: ByK[Interval]
    ndcg: ByK[float]
    ndcg_interval: ByK[Interval]


@dataclass(frozen=True)
class CliqueFigures:
    """Means over the `queries` that have a cover; see `metrics.CliqueScores`."""

    queries: int
    candidates: int
    works: int
    map: float | None
    map_interval: Interval | None
    mrr: float | None
    mrr_interval: Interval | None
    mean_first_rank: float | None
    mean_first_rank_interval: Interval | None
    in_top_10: float | None
    in_top_10_interval: Interval | None


@dataclass(frozen=True)
class TripletFigures:
    """The share of `count` triplets on which the system agrees with the listeners."""

    count: int
    agreement: float | None
    agreement_interval: Interval | None


@dataclass(frozen=True, eq=False)
class Evaluation:
    """All the figures of one system on one collection; docs/evaluation.md defines them.

    Shares run from 0 to 1. None is a figure that the file or the ground truth cannot support.
    """

    name: str
    name_line: str
    file: str | None
    form: Literal["full", "sparse", "query-only"]
    as_mirex: bool
    tracks: int
    missing_tracks: int
    genres: list[str]
    artists: int
    ks: list[int]
    headline_k: int
    filtered_genre_precision: ByK[float]
    filtered_genre_precision_interval: ByK[Interval]
    genre_precision: ByK[float]
    genre_precision_interval: ByK[Interval]
    artist_precision: ByK[float]
    album_precision: ByK[float]
    normalised_filtered_genre_precision: ByK[float]
    normalised_genre_precision: ByK[float]
    normalised_artist_precision: ByK[float]
    normalised_album_precision: ByK[float]
    random_baseline: dict[str, float | None]
    knn_accuracy: ByK[float]
    filtered_knn_accuracy: ByK[float]
    confusion: ByK[np.ndarray]
    normalised_confusion: ByK[np.ndarray]
    mean_genre_accuracy: ByK[float]
    normalised_mean_genre_accuracy: ByK[float]
    hubness: ByK[float]
    never_similar: ByK[float]
    always_similar: ByK[int]
    always_similar_track: ByK[str]
    occurrence_histogram: list[int]  # how many tracks are in 0, 1, 2... lists at `headline_k`
    hubs: list[Hub]
    duplicates: list[Duplicate]
    goodman_kruskal: float | None
    average_distance: dict[str, float | None]
    artist_genre_ratio: float | None
    triangle_inequality: float | None
    tags: TagFigures | None
    cliques: CliqueFigures | None
    triplets: TripletFigures | None
    left_out: list[LeftOut]
    notes: list[str]
    # For each kind of ground truth that was given. The first ranks the systems.
    headlines: dict[Truth, Headline] = field(repr=False, metadata=NOT_IN_JSON)
    # A row for each track, and a column for each measure, such as `tags.ndcg@5`.
    per_query: pd.DataFrame = field(repr=False, metadata=NOT_IN_JSON)
    # Its candidates for the queries that listeners graded.
    run: Run | None = field(repr=False, metadata=NOT_IN_JSON)
