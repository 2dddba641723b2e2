"""Each track's nearest among the cells that lie near it. Every distance is the system's own."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from mirex_sim._runtime.spans import spans
from mirex_sim.errors import MirexError
from mirex_sim.neighbours import exact
from mirex_sim.neighbours.calibration import Calibration, calibrate
from mirex_sim.neighbours.cells import members
from mirex_sim.neighbours.formula import Formula
from mirex_sim.neighbours.nearest import Nearest, TopLists
from mirex_sim.neighbours.shortlists import (
    CHECK,
    SAMPLE_TRACKS,
    Shortlists,
    build_index,
    exact_lists,
    nearest_cells,
)
from mirex_sim.neighbours.space import BLOCK_TRACKS, Space

# Below this size an index saves nothing.
SMALLEST_INDEXED = 4096
# A search of more of the cells than this takes about as long as all pairs do.
_USEFUL_SHARE = 0.25
# Up to this size, all pairs take a minute or two, which is better than a refusal.
_LARGEST_WITHOUT_INDEX = 50_000
# The nearest cells come first, so that the farther ones seldom change a list.
_CELLS_PER_ROUND = 8


class Recall(NamedTuple):
    """The share of the exact lists that was found, and how many tracks it was measured on."""

    share: float
    queries: int

    def describe(self, k: int) -> str:
        """As a sentence."""
        return f"found {self.share:.1%} of the exact top {k}, measured on {self.queries:,} tracks"


class Approximation(NamedTuple):
    """What an approximate search found."""

    lists: TopLists
    calibration: Calibration
    shortlists: Shortlists | None  # None if all pairs were compared after all
    recall: Recall


def approximate_lists(space: Space, k: int) -> Approximation:
    """Each track's k nearest others, but for a few that may be missed."""
    if space.size < SMALLEST_INDEXED:
        return Approximation(*exact.top_lists(space, k), None, Recall(1, space.size))
    calibration = calibrate(space)
    formula = calibration.formula(space.system)
    index, points, count = build_index(space, formula, k)
    if count > _USEFUL_SHARE * len(index.cells):
        if space.size <= _LARGEST_WITHOUT_INDEX:
            return Approximation(
                *exact.top_lists(space, k, calibration), None, Recall(1, space.size)
            )
        raise MirexError(
            f"an index is of no use for {space.system.name} on these tracks: their {k} nearest are "
            f"spread over {count / len(index.cells):.0%} of it; leave out `approximate=True`"
        )
    searched = nearest_cells(space, index.cells, points, count)
    del points
    _, true_distances = exact_lists(space, formula, CHECK, k)

    nearest = Nearest(space.size, k)
    cells = members(index.cell_of, len(index.cells))
    with space.progress.stage("distances", count) as advance:
        for ranks in spans(count, _CELLS_PER_ROUND):
            width = ranks.stop - ranks.start
            visitors = (at // width for at in members(searched[:, ranks].ravel(), len(cells)))
            for rows, columns, tile in _tiles(space, formula, zip(visitors, cells, strict=True)):
                nearest.add(tile, rows, columns, again=True)
            advance(width)
        everyone = [(nearest.unfilled(), np.arange(space.size))]
        for rows, columns, tile in _tiles(space, formula, everyone):
            nearest.add(tile, rows, columns, again=True)
    lists = nearest.result()
    # By distance, so that a track as near as the true one counts. A plug-in may round otherwise.
    recall = np.mean(lists.distances[CHECK] <= true_distances[:, -1:] * (1 + 1e-6))
    return Approximation(lists, calibration, index, Recall(float(recall), SAMPLE_TRACKS))


def _tiles(
    space: Space, formula: Formula, pairs: Iterable[tuple[np.ndarray, np.ndarray]]
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The rows, columns and distances of tiles that cover each pair of sets of tracks."""

    def compare(rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return (
            rows,
            columns,
            formula.at(rows, columns).tile(space.block(rows), space.block(columns)),
        )

    calls = (
        (rows[these], columns[those])
        for rows, columns in pairs
        for those in spans(len(columns), BLOCK_TRACKS)
        for these in spans(len(rows), 2 * BLOCK_TRACKS)
    )
    return space.local.map(compare, calls)
