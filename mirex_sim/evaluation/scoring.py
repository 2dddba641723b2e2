"""All the figures of one system on one collection."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from mirex_sim.evaluation import geometry, retrieval
from mirex_sim.evaluation.collection import Aligned, LabelledTracks, MatrixSource, align
from mirex_sim.evaluation.neighbours import MIREX_SEARCH_LIMIT, Neighbours, nearest
from mirex_sim.formats.matrices import FullMatrix

KS = (1, 5, 10, 20, 50)
HEADLINE_K = 5
MAX_CONFUSION_GENRES = 100
HUBS_LISTED = 7

T = TypeVar("T")
ByK = dict[int, T | None]


class Hub(NamedTuple):
    track: str
    genre: str
    lists: int  # the top-5 lists that it is in
    other_genre_lists: int


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Shares run from 0 to 1. None is a figure that the file or the labels cannot support."""

    name: str
    name_line: str
    form: str
    as_mirex: bool
    tracks: int
    genres: list[str]
    artists: int
    filtered_genre_precision: ByK[float]
    filtered_genre_precision_interval: ByK[tuple[float, float]]
    genre_precision: ByK[float]
    genre_precision_interval: ByK[tuple[float, float]]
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
    occurrence_histogram: list[int]  # how many tracks are in 0, 1, 2... top-5 lists
    hubs: list[Hub]
    goodman_kruskal: float | None
    average_distance: dict[str, float | None]
    artist_genre_ratio: float | None
    triangle_inequality: float | None
    notes: list[str]
    # Each query's artist-filtered precision at 5, by path: what significance is tested on.
    query_scores: pd.Series | None = field(repr=False, metadata={"json": False})


def evaluate(system: MatrixSource, labels: pd.DataFrame, *, as_mirex: bool = False) -> Evaluation:
    """Score an N x N array whose rows are those of `labels`, a matrix, or a matrix file.

    `labels` has the column genre and may have path, artist and album. `as_mirex` repeats the slips
    and the search limit of MIREX's evaluator, for figures to set beside its reports.
    """
    return score(next(align([system], labels)), as_mirex=as_mirex)


def score(system: Aligned, *, as_mirex: bool = False) -> Evaluation:
    collection, genre = system.collection, system.collection.genre
    is_full, index = isinstance(system.matrix, FullMatrix), None
    with ThreadPoolExecutor(1) as aside:  # the sort takes as long as the rest, and needs no GIL
        if is_full:
            index = aside.submit(geometry.goodman_kruskal, *geometry.split_by_genre(system))
        plain, filtered = nearest(system, max(KS), as_mirex=as_mirex)
        figures = {
            **_precisions(collection, plain, filtered),
            **_confusions(collection, filtered),
            **_hubs(collection, plain),
            **_geometry(system, as_mirex),
        }
    query_scores = None
    if filtered.supports(HEADLINE_K):
        shares = retrieval.matches(filtered.tracks[:, :HEADLINE_K], genre) / HEADLINE_K
        query_scores = pd.Series(shares, index=pd.Index(collection.paths, dtype=object))
    return Evaluation(
        name=system.name,
        name_line=system.matrix.name,
        form="full" if is_full else "sparse",
        as_mirex=as_mirex,
        tracks=len(collection),
        genres=genre.names,
        artists=len(collection.artist.names),
        random_baseline={
            kind: retrieval.random_baseline(classes) for kind, classes in collection.classes.items()
        },
        knn_accuracy=_by_k(plain, partial(retrieval.knn_accuracy, classes=genre)),
        filtered_knn_accuracy=_by_k(filtered, partial(retrieval.knn_accuracy, classes=genre)),
        notes=_notes(system, filtered, as_mirex),
        query_scores=query_scores,
        goodman_kruskal=index.result() if index else None,
        **figures,
    )


def _by_k(
    neighbours: Neighbours, measure: Callable[[np.ndarray], T], defined: bool = True
) -> ByK[T]:
    return {
        k: measure(neighbours.tracks[:, :k]) if defined and neighbours.supports(k) else None
        for k in KS
    }


def _precisions(
    collection: LabelledTracks, plain: Neighbours, filtered: Neighbours
) -> dict[str, Any]:
    def interval(top: np.ndarray) -> tuple[float, float] | None:
        shares = retrieval.matches(top, collection.genre) / top.shape[1]
        return retrieval.confidence_interval(shares, collection.artist.codes)

    figures: dict[str, Any] = {
        "genre_precision_interval": _by_k(plain, interval),
        "filtered_genre_precision_interval": _by_k(filtered, interval),
    }
    for kind, classes in (collection.classes | {"filtered_genre": collection.genre}).items():
        neighbours = filtered if kind == "filtered_genre" else plain
        for prefix in ("", "normalised_"):
            measure = partial(retrieval.precision, classes=classes, normalised=bool(prefix))
            figures[f"{prefix}{kind}_precision"] = _by_k(neighbours, measure, bool(classes.names))
    return figures


def _confusions(collection: LabelledTracks, filtered: Neighbours) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    for prefix in ("", "normalised_"):
        measure = partial(retrieval.confusion, classes=collection.genre, normalised=bool(prefix))
        tables = _by_k(filtered, measure, len(collection.genre.names) <= MAX_CONFUSION_GENRES)
        figures[f"{prefix}confusion"] = tables
        figures[f"{prefix}mean_genre_accuracy"] = {
            k: None if table is None else float(table.diagonal().mean())
            for k, table in tables.items()
        }
    return figures


def _hubs(collection: LabelledTracks, plain: Neighbours) -> dict[str, Any]:
    count, genre = retrieval.occurrences, collection.genre
    histogram, hubs = [], []
    if plain.supports(HEADLINE_K):
        top = plain.tracks[:, :HEADLINE_K]
        lists = count(top)
        histogram = np.bincount(lists).tolist()
        for track in np.argsort(-lists, kind="stable")[:HUBS_LISTED]:
            code = genre.codes[track]
            strangers = int(((top == track).any(1) & (genre.codes != code)).sum())
            hubs.append(
                Hub(collection.paths[track], genre.names[code], int(lists[track]), strangers)
            )
    return {
        "hubness": _by_k(plain, retrieval.hubness),
        "never_similar": _by_k(plain, lambda top: float((count(top) == 0).mean())),
        "always_similar": _by_k(plain, lambda top: int(count(top).max())),
        "always_similar_track": _by_k(plain, lambda top: collection.paths[count(top).argmax()]),
        "occurrence_histogram": histogram,
        "hubs": hubs,
    }


def _geometry(system: Aligned, as_mirex: bool) -> dict[str, Any]:
    averages: dict[str, float | None] = dict.fromkeys(system.collection.classes)
    triangles = None
    if isinstance(system.matrix, FullMatrix):
        averages = geometry.average_distances(system, as_mirex=as_mirex)
        triangles = geometry.triangle_inequality(system.matrix.distances, system.rows)
    artist, genre = averages["artist"], averages["genre"]
    return {
        "average_distance": averages,
        "artist_genre_ratio": artist / genre if artist is not None and genre else None,
        "triangle_inequality": triangles,
    }


def _notes(system: Aligned, filtered: Neighbours, as_mirex: bool) -> list[str]:
    """What a reader of the figures has to know."""
    notes = []
    if as_mirex:
        notes.append(
            "Scored as MIREX's evaluator does: with its skipped results beyond rank 5, and a "
            f"search of {MIREX_SEARCH_LIMIT} results for other artists."
        )
    if not system.collection.artist.names:
        notes.append("The labels name no artists, so the artist filter removes nothing.")
    if len(system.collection) <= max(KS):
        notes.append("The collection is too small for some values of k; those show as n/a.")
    if len(system.collection.genre.names) > MAX_CONFUSION_GENRES:
        notes.append(f"There is no confusion matrix for over {MAX_CONFUSION_GENRES} genres.")
    if not isinstance(system.matrix, FullMatrix):
        notes.append(f"{system.name} is sparse: figures that need all distances are not available.")
    if k := next((k for k in KS if filtered.queries_short_of(k)), None):
        notes.append(
            f"{system.name} lists fewer than {k} tracks by other artists for "
            f"{filtered.queries_short_of(k):,} queries, so filtered figures from there on are not "
            "available. With --as-mirex, missing results count as wrong."
        )
    return notes
