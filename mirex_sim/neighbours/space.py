"""A collection laid out in blocks, and the running of a formula over their tiles."""

from collections.abc import Iterator, Sequence

import numpy as np

from mirex_sim._runtime.executors import Executor
from mirex_sim._runtime.spans import spans
from mirex_sim.neighbours.blocks import Block, Layout
from mirex_sim.neighbours.formula import Formula
from mirex_sim.progress import Progress
from mirex_sim.systems import System

BLOCK_TRACKS = 512


class Space:
    """A collection's tracks under one system.

    Tracks come sorted by identity, a hash. The first so many are therefore a random sample, and the
    same one whatever the list's order. `executor` runs the tiles, and `local` any work on arrays
    that this machine holds.
    """

    def __init__(
        self,
        system: System,
        identities: np.ndarray,
        names: Sequence[str],
        features: Sequence[np.ndarray],
        *,
        executor: Executor,
        local: Executor,
        progress: Progress,
    ) -> None:
        self.system, self.identities, self.names = system, identities, names
        self.executor, self.local, self.progress = executor, local, progress
        self.size = len(identities)
        self.spans = spans(self.size, BLOCK_TRACKS)
        self.blocks: list[Block] = []
        with progress.stage("layout", len(self.spans)) as advance:
            self.layout = Layout.fit(system, features)
            calls = (
                (self.layout, identities[span], names[span], [rows[span] for rows in features])
                for span in self.spans
            )
            for block in executor.keep(Block.of_features, calls):
                self.blocks.append(block)
                advance(1)

    def blocks_holding(self, tracks: int | None) -> int:
        """How many blocks the first so many tracks, or all, lie in."""
        return sum(span.start < (tracks or self.size) for span in self.spans)

    def tiles(
        self, formula: Formula, stage: str, blocks: int | None = None
    ) -> Iterator[tuple[slice, slice, np.ndarray]]:
        """The rows, columns and distances of each tile on or above the diagonal, among all tracks
        or those of the first `blocks`."""
        count = blocks or len(self.blocks)

        def places() -> Iterator[tuple[int, int]]:
            return ((i, j) for i in range(count) for j in range(i, count))

        def arguments(i: int, j: int) -> tuple[Formula, Block, Block | None]:
            columns = None if i == j else self.blocks[j]
            return formula.at(self.spans[i], self.spans[j]), self.blocks[i], columns

        results = self.executor.map(Formula.tile, (arguments(i, j) for i, j in places()))
        with self.progress.stage(stage, count * (count + 1) // 2) as advance:
            for (i, j), tile in zip(places(), results, strict=True):
                yield self.spans[i], self.spans[j], tile
                advance(1)

    def square(self, formula: Formula, stage: str, blocks: int | None = None) -> np.ndarray:
        """Those tiles put together, as a symmetric float32 matrix."""
        size = self.spans[:blocks][-1].stop
        whole = np.empty((size, size), np.float32)
        for rows, columns, tile in self.tiles(formula, stage, blocks):
            whole[rows, columns] = tile
            whole[columns, rows] = tile.T
        return whole


def strip(formula: Formula, rows: Block, *columns: Block) -> np.ndarray:
    """The tiles of `rows` against a collection's first blocks, side by side."""
    edges = np.cumsum([0, *(len(block.names) for block in columns)])
    places = (formula.at(slice(None), slice(*edges[at : at + 2])) for at in range(len(columns)))
    return np.hstack([own.tile(rows, block) for own, block in zip(places, columns, strict=True)])
