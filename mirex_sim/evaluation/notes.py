"""What a reader of one system's figures has to know."""

from collections.abc import Sequence

import numpy as np

from mirex_sim.evaluation.neighbours import MIREX_SEARCH_LIMIT
from mirex_sim.evaluation.omissions import EXAMPLES, counted
from mirex_sim.evaluation.sources import AnyMatrix
from mirex_sim.evaluation.statistics import MAX_CONFUSION_GENRES
from mirex_sim.evaluation.tracks import Aligned, LabelledTracks
from mirex_sim.formats.matrices import QueryMatrix, SparseMatrix
from mirex_sim.formats.matrices.similarities import behave_as_similarities
from mirex_sim.formats.names import some_of
from mirex_sim.metrics.labels import class_sizes

AS_MIREX = (
    "Scored as MIREX's evaluator does: with its skipped results beyond rank 5, and a search of "
    f"{MIREX_SEARCH_LIMIT} results for other artists."
)
KEPT_WITHOUT_GENRE = (
    "Tracks without a genre are left out of the figures for labels, hubs and distances only: for "
    "tags, cover songs and triplets they stay."
)


def collection_notes(collection: LabelledTracks, ks: Sequence[int], headline_k: int) -> list[str]:
    """On the tracks and their labels, so the same for every system."""
    genres, notes = collection.genre, []
    if genres.names and not collection.artist.names:
        notes.append("The labels name no artists, so the artist filter removes nothing.")
    if len(collection) <= max(ks):
        notes.append("The collection is too small for some values of k; those show as n/a.")
    if len(genres.names) > MAX_CONFUSION_GENRES:
        notes.append(f"There is no confusion matrix for over {MAX_CONFUSION_GENRES} genres.")
    return notes + (_ceiling(collection, headline_k) if genres.names else [])


def matrix_notes(system: Aligned, failed: np.ndarray) -> list[str]:
    """On what the system's file lacks, and what was assumed of it."""
    name, notes = system.name, []
    if isinstance(system.matrix, SparseMatrix):
        notes.append(f"{name} is sparse: figures that need all distances are not available.")
    if isinstance(system.matrix, QueryMatrix):
        notes.append(f"{name} has rows for its queries only, so its hubs cannot be found.")
    if _may_be_similarities(system.matrix):
        notes.append(
            f"{name} is scored as distances, since its diagonal holds the small values, but its "
            "values behave as similarities. If they are, all its figures are wrong: score it again "
            "with the option for similarities."
        )
    if failed.any():
        notes.append(
            f"{name} puts {counted(int(failed.sum()), 'track')} at one great distance from all "
            f"others, as systems mark a failure ({some_of(system.paths_of(failed), EXAMPLES)}). "
            "Such a track stays a query, with results drawn by lot, but is left out of the average "
            "distances and the triangle test."
        )
    return notes


def _may_be_similarities(matrix: AnyMatrix) -> bool:
    if isinstance(matrix, SparseMatrix):
        return False  # the order of its rows has told
    queries = matrix.queries if isinstance(matrix, QueryMatrix) else np.arange(len(matrix.tracks))
    return behave_as_similarities(matrix.distances, queries)


def _ceiling(collection: LabelledTracks, k: int) -> list[str]:
    """Why even a perfect system falls short of 100%."""
    genres, artists = collection.genre, collection.artist
    both = np.unique(genres.codes * len(collection) + artists.codes, return_inverse=True)[1]
    possible = genres.sizes - class_sizes(both)
    best = f"a perfect system scores {np.minimum(possible, k).mean() / k:.1%} at {k}"
    if hopeless := np.flatnonzero(possible == 0).tolist():
        names = some_of(sorted(set(map(genres.name_of, hopeless))), EXAMPLES)
        return [
            f"{counted(len(hopeless), 'query')} {'has' if len(hopeless) == 1 else 'have'} no "
            f"possible hit, as no track by another artist is in the same genre ({names}). Such a "
            f"query counts as a miss, and {best}."
        ]
    if few := int((possible < k).sum()):
        return [
            f"For {counted(few, 'query')}, fewer than {k} tracks by other artists are in the same "
            f"genre, so {best}."
        ]
    return []
