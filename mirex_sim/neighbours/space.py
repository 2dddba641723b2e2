"""A collection laid out in blocks, and the running of a formula over their tiles."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from mirex_sim._runtime.executors import Executor
from mirex_sim._runtime.spans import Places, spans
from mirex_sim.neighbours.blocks import Block, Layout, Names
from mirex_sim.neighbours.formula import Formula
from mirex_sim.progress import Progress
from mirex_sim.systems import System

BLOCK_TRACKS = 512


class Space:
    """A collection's tracks under one system.

    Tracks come sorted by identity, a hash. The first so many are therefore a random sample, and the
    same one whatever the list's order. `executor` runs the tiles, and `local` any work on arrays
    that this machine holds. With `regrouped`, any tracks can be made a `block`, at twice the
    memory.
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
        regrouped: bool = False,
    ) -> None:
        self.system, self.identities, self.names = system, identities, names
        self.executor, self.local, self.progress = executor, local, progress
        self.size = len(identities)
        self.spans = spans(self.size, BLOCK_TRACKS)
        self.blocks: list[Block] = []
        self._prepared: list[np.ndarray] = []
        with progress.stage("layout", len(self.spans)) as advance:
            self.layout = layout = Layout.fit(system, features)
            make: Callable[..., Block] = Block.of_features
            if regrouped:
                features, make = self._prepare(features), Block
            shared = executor.share(layout)
            calls = (
                (shared, identities[span], names[span], [rows[span] for rows in features])
                for span in self.spans
            )
            for block in executor.keep(make, calls):
                self.blocks.append(block)
                advance(1)

    def block(self, tracks: Places) -> Block:
        """Any tracks of a space that is `regrouped`, as a block on this machine."""
        names = self.names[tracks] if isinstance(tracks, slice) else Names(self.names, tracks)
        prepared = [rows[tracks] for rows in self._prepared]
        return Block(self.layout, self.identities[tracks], names, prepared)

    def clear(self) -> None:
        """Free the blocks' memory, once no more distances are needed."""
        self.blocks, self._prepared = [], []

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

    def _prepare(self, features: Sequence[np.ndarray]) -> list[np.ndarray]:
        calls = ((self.names[span], [rows[span] for rows in features]) for span in self.spans)
        for span, pieces in zip(
            self.spans, self.local.map(self.layout.prepare, calls), strict=True
        ):
            if not self._prepared:
                self._prepared = [np.empty((self.size, *x.shape[1:]), x.dtype) for x in pieces]
            for table, piece in zip(self._prepared, pieces, strict=True):
                table[span] = piece
        return self._prepared


def strip(formula: Formula, rows: Block, *columns: Block) -> np.ndarray:
    """The tiles of `rows` against a collection's first blocks, side by side."""
    edges = np.cumsum([0, *(len(block.names) for block in columns)])
    places = (formula.at(slice(None), slice(*edges[at : at + 2])) for at in range(len(columns)))
    return np.hstack([own.tile(rows, block) for own, block in zip(places, columns, strict=True)])
