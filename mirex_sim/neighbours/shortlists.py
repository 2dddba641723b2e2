"""The approximate index: which cells of a collection to search for a track's neighbours."""

import math
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from mirex_sim._runtime.spans import spans
from mirex_sim.neighbours.blocks import Block
from mirex_sim.neighbours.cells import Cells
from mirex_sim.neighbours.formula import Formula
from mirex_sim.neighbours.landmarks import LANDMARKS, Projection
from mirex_sim.neighbours.space import Space, strip

# The tracks whose exact neighbours show how many cells to search, and those that check the result.
# They are neither landmarks nor each other, so neither figure flatters.
SAMPLE_TRACKS = 256
PILOT = slice(LANDMARKS, LANDMARKS + SAMPLE_TRACKS)
CHECK = slice(PILOT.stop, PILOT.stop + SAMPLE_TRACKS)

# A search aims at this share of the pilot's neighbours. If that takes more than so much of the
# cells, it settles for what those give, or else for the least share.
_AIM, _AFFORDABLE, _LEAST = 0.99, 0.03, 0.96
_QUERY_NEIGHBOURS = 100
_STRIP_TRACKS = 32  # a strip of a million columns is then 128 MB
_POINTS_AT_ONCE = 4096


@dataclass(frozen=True)
class Shortlists:
    """What a query by example needs of the index."""

    projection: Projection
    cells: Cells
    cell_of: np.ndarray  # (tracks,)
    query_cells: int  # how many a query searches

    def to_arrays(self) -> dict[str, np.ndarray]:
        """For the store."""
        own = {"cell_of": self.cell_of, "query_cells": np.array(self.query_cells)}
        return {**self.projection._asdict(), "centres": self.cells.centres, **own}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "Shortlists":
        """The reverse of `to_arrays`."""
        projection, cells = Projection(arrays["offset"], arrays["axes"]), Cells(arrays["centres"])
        return cls(projection, cells, arrays["cell_of"], int(arrays["query_cells"]))


@threadpool_limits.wrap(1, "blas")  # so that the number of cores changes no rounding
def build_index(space: Space, formula: Formula, k: int) -> tuple[Shortlists, np.ndarray, int]:
    """The index, each track's coordinates, and how many cells each must search for its k nearest
    when all tracks search, and a pair that either side finds serves both."""
    landmarks, summed = space.block(slice(LANDMARKS)), Formula(formula.terms)
    among = summed.at(slice(LANDMARKS), slice(LANDMARKS)).tile(landmarks, None)
    projection, shared = Projection.fit(among), space.executor.share(landmarks)
    points = np.empty((space.size, projection.axes.shape[1]), np.float32)
    calls = (
        (projection, summed.at(span, slice(LANDMARKS)), block, shared)
        for span, block in zip(space.spans, space.blocks, strict=True)
    )
    with space.progress.stage("indexing", len(space.spans)) as advance:
        for span, found in zip(space.spans, space.executor.map(_points, calls), strict=True):
            points[span] = found
            advance(1)
        cells = Cells.fit(points)
        cell_of = nearest_cells(space, cells, points, 1)[:, 0]

    neighbours, _ = exact_lists(space, formula, PILOT, max(k, _QUERY_NEIGHBOURS))
    forth = cells.places(points[PILOT], cell_of[neighbours])
    calls_back = (
        (points[found[:k]], np.full((len(found[:k]), 1), own))
        for found, own in zip(neighbours, cell_of[PILOT], strict=True)
    )
    back = np.hstack(list(space.local.map(cells.places, calls_back))).T
    either = np.minimum(forth[:, :k], back)
    least, aim = (_enough(either, share) for share in (_LEAST, _AIM))
    count = max(least, min(aim, math.ceil(_AFFORDABLE * len(cells))))
    query_cells = _enough(forth[:, :_QUERY_NEIGHBOURS], _AIM)
    return Shortlists(projection, cells, cell_of, query_cells), points, count


def nearest_cells(space: Space, cells: Cells, points: np.ndarray, count: int) -> np.ndarray:
    """`Cells.nearest` on all cores."""
    calls = ((points[span], count) for span in spans(len(points), _POINTS_AT_ONCE))
    return np.vstack(list(space.local.map(cells.nearest, calls)))


def exact_lists(
    space: Space, formula: Formula, tracks: slice, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Some tracks' true k nearest and their distances, each (tracks, k), nearest first."""
    groups = [
        slice(tracks.start + span.start, tracks.start + span.stop)
        for span in spans(tracks.stop - tracks.start, _STRIP_TRACKS)
    ]
    k = min(k, space.size - 1)
    calls = (
        (formula.at(group, slice(None)), group.start, k, space.block(group), *space.blocks)
        for group in groups
    )
    with space.progress.stage("sampling", 1):
        neighbours, distances = zip(*space.executor.map(_strip_lists, calls), strict=True)
    return np.vstack(neighbours), np.vstack(distances)


def _points(projection: Projection, formula: Formula, rows: Block, landmarks: Block) -> np.ndarray:
    return projection.points(formula.tile(rows, landmarks))


def _strip_lists(
    formula: Formula, first: int, k: int, rows: Block, *columns: Block
) -> tuple[np.ndarray, np.ndarray]:
    distances, lists = strip(formula, rows, *columns), []
    for track, row in enumerate(distances, first):
        row[track] = np.inf
        near = np.flatnonzero(row <= np.partition(row, k - 1)[k - 1])
        lists.append(near[np.argsort(row[near], kind="stable")[:k]])
    return np.array(lists), np.take_along_axis(distances, np.array(lists), axis=1)


def _enough(places: np.ndarray, share: float) -> int:
    """How many cells hold this share of the neighbours whose cells are in these places."""
    return int(np.quantile(places, share, method="higher")) + 1
