"""MIREX's objective statistics and those of the hubness literature, by `Evaluation`'s names."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from mirex_sim import metrics
from mirex_sim.evaluation.figures import Duplicate, Hub
from mirex_sim.evaluation.neighbours import ByK, Neighbours
from mirex_sim.evaluation.tracks import Aligned, LabelledTracks
from mirex_sim.formats.matrices import FullMatrix

MAX_CONFUSION_GENRES = 100
HUBS_LISTED = 7


def label_figures(
    collection: LabelledTracks, plain: Neighbours, filtered: Neighbours, ks: Sequence[int]
) -> dict[str, Any]:
    """How well the results share the query's genre, artist and album."""
    genres = collection.genre.labels

    def interval(top: np.ndarray) -> tuple[float, float] | None:
        scores = metrics.query_precisions(top, genres)
        return metrics.bootstrap_interval(scores, collection.artist.codes)

    figures: dict[str, Any] = {
        "random_baseline": {
            kind: metrics.random_baseline(classes.labels)
            for kind, classes in collection.classes.items()
        }
    }
    for prefix, neighbours in ("", plain), ("filtered_", filtered):
        figures[f"{prefix}genre_precision_interval"] = neighbours.by_k(ks, interval)
        vote = partial(metrics.knn_accuracy, labels=genres)
        figures[f"{prefix}knn_accuracy"] = neighbours.by_k(ks, vote)

    for prefix, normalised in ("", False), ("normalised_", True):
        for kind, classes in collection.classes.items():
            measure = partial(metrics.precision, labels=classes.labels, normalised=normalised)
            figures[f"{prefix}{kind}_precision"] = plain.by_k(ks, measure)
        # MIREX's evaluator holds the normalised divisor to the results that its search found.
        options: dict[str, Any] = {"labels": genres, "normalised": normalised}
        options["padding_counts"] = not (normalised and filtered.gives_up)
        measure = partial(metrics.precision, **options)
        figures[f"{prefix}filtered_genre_precision"] = filtered.by_k(ks, measure)
        tables: ByK[np.ndarray] = dict.fromkeys(ks)
        if 0 < len(collection.genre.names) <= MAX_CONFUSION_GENRES:
            tables = filtered.by_k(ks, partial(metrics.confusion, **options))
        figures[f"{prefix}confusion"] = tables
        figures[f"{prefix}mean_genre_accuracy"] = {
            k: None if table is None else float(table.diagonal().mean())
            for k, table in tables.items()
        }
    return figures


def hub_figures(
    collection: LabelledTracks, plain: Neighbours, ks: Sequence[int], headline_k: int
) -> dict[str, Any]:
    """How evenly the tracks turn up as results."""
    genre, histogram, hubs = collection.genre, [], []
    if plain.supports(headline_k):
        top = plain.top(headline_k)
        lists = metrics.occurrences(top)
        histogram = np.bincount(lists).tolist()
        for track in np.argsort(-lists, kind="stable")[:HUBS_LISTED]:
            foreign = (top == track).any(1) & (genre.labels != genre.labels[track])
            path, count = collection.paths[track], int(lists[track])
            hubs.append(Hub(path, genre.name_of(track), count, int(foreign.sum())))
    return {
        "hubness": plain.by_k(ks, metrics.hubness),
        "never_similar": plain.by_k(ks, metrics.never_similar),
        "always_similar": plain.by_k(ks, metrics.always_similar),
        "always_similar_track": plain.by_k(
            ks, lambda top: collection.paths[metrics.occurrences(top).argmax()]
        ),
        "occurrence_histogram": histogram,
        "hubs": hubs,
    }


def duplicates(collection: LabelledTracks, plain: Neighbours) -> list[Duplicate]:
    """The likely duplicates, the nearest pair first."""
    found, artists = [], collection.artist.codes
    for a, b in metrics.likely_duplicates(plain.tracks, plain.distances):
        ways = (plain.distances[x][plain.tracks[x] == y] for x, y in ((a, b), (b, a)))
        distance, same_artist = min(np.concatenate(list(ways))), artists[a] == artists[b]
        paths = collection.paths[a], collection.paths[b]
        found.append(Duplicate(*paths, float(distance), bool(same_artist)))
    return found


def distance_figures(system: Aligned, failed: np.ndarray, as_mirex: bool) -> dict[str, Any]:
    """What needs all the distances, but for the Goodman-Kruskal index.

    The stand-in distances of the `failed` tracks would swamp a mean, so they are in none.
    """
    averages: dict[str, float | None] = dict.fromkeys(system.collection.classes)
    triangles = None
    if isinstance(system.matrix, FullMatrix):
        distances, rows = system.matrix.distances, system.rows[~failed]
        triangles = metrics.triangle_inequality(distances, tracks=rows)
        if as_mirex:  # it keeps distances in single precision
            most = np.finfo(np.float32).max
            distances = distances.clip(-most, most, out=np.empty(distances.shape, np.float32))
        labellings = [classes.labels[~failed] for classes in system.collection.classes.values()]
        ratios = metrics.average_distances(distances, labellings, tracks=rows)
        averages = dict(zip(averages, ratios, strict=True))
    artist, genre = averages["artist"], averages["genre"]
    return {
        "average_distance": averages,
        "artist_genre_ratio": artist / genre if artist is not None and genre else None,
        "triangle_inequality": triangles,
    }


def goodman_kruskal(system: Aligned) -> float | None:
    """The index for genres, which needs a full matrix."""
    if not isinstance(system.matrix, FullMatrix):
        return None
    genres = system.collection.genre.labels
    return metrics.goodman_kruskal(system.matrix.distances, genres, tracks=system.rows)
