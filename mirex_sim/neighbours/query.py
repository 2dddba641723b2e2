"""One track against a collection, under statistics that it does not change."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mirex_sim.neighbours.blocks import Block, Layout, Names
from mirex_sim.neighbours.cells import members
from mirex_sim.neighbours.formula import Formula, Term
from mirex_sim.neighbours.landmarks import LANDMARKS
from mirex_sim.neighbours.shortlists import Shortlists
from mirex_sim.neighbours.space import strip
from mirex_sim.rescaling.fitting import Fit, fit_rows


class Row(NamedTuple):
    """A query's distances to some or all tracks. A track of the collection gets the matrix's."""

    tracks: np.ndarray  # their indices, in order
    distances: np.ndarray
    terms: np.ndarray  # (components, tracks): weighted, and before the sum's rescaler


class Searcher:
    """Compares queries with every track of a collection."""

    def __init__(self, formula: Formula, names: Sequence[str], blocks: Sequence[Block]) -> None:
        self._formula, self._names, self._blocks = formula, names, blocks

    def row(self, query: Block, *, is_member: bool) -> Row:
        """For a block of one track. `is_member` says whether the collection has its identity."""
        return self._row(self._formula, query, is_member, np.arange(len(self._names)), self._blocks)

    def _row(
        self,
        formula: Formula,
        query: Block,
        is_member: bool,
        tracks: np.ndarray,
        blocks: Sequence[Block],
    ) -> Row:
        """`tracks` are those of the blocks, and start with each rescaler's sample."""

        def rescaled(row: np.ndarray, fit: Fit | None) -> np.ndarray:
            if fit is None:
                return row
            sample = row[:, : fit.rescaler.sample]
            sample = sample if is_member else np.pad(sample, [(0, 0), (0, 1)])  # its own zero
            # A fit by ranks is as large as the matrix, and then all tracks are searched.
            columns = fit.columns[tracks] if fit.rescaler.sample else fit.columns
            own = Fit(fit.rescaler, fit_rows(fit.rescaler, sample, query.names), columns)
            return own.apply(row, query.names, Names(self._names, tracks))

        terms = []
        for component, fit, multiplier in formula.terms:
            row = strip(Formula((Term(component),)), query, *blocks)
            terms.append(rescaled(row, fit) * np.float32(multiplier))
        return Row(tracks, rescaled(np.sum(terms, axis=0), formula.fit)[0], np.vstack(terms))


class CellSearcher(Searcher):
    """Compares queries with the cells that lie near them. A cell is laid out when first needed."""

    def __init__(
        self,
        formula: Formula,
        index: Shortlists,
        layout: Layout,
        identities: np.ndarray,
        names: Sequence[str],
        features: Sequence[np.ndarray],
    ) -> None:
        self._index, self._layout = index, layout
        self._identities, self._features, self._names = identities, features, names
        fits = filter(None, [formula.fit, *(term.fit for term in formula.terms)])
        sample = max([LANDMARKS, *(fit.rescaler.sample or len(names) for fit in fits)])
        self._sample = np.arange(len(names))[:sample]
        self._cells = [cell[cell >= sample] for cell in members(index.cell_of, len(index.cells))]
        self._cell_blocks: dict[int, Block] = {}
        super().__init__(formula, names, [self._block(self._sample)])

    def row(self, query: Block, *, is_member: bool) -> Row:
        summed = Formula(self._formula.terms)
        near = self._row(summed, query, is_member, self._sample, self._blocks)
        point = self._index.projection.points(near.distances[None, :LANDMARKS])
        nearest = self._index.cells.nearest(point, self._index.query_cells)[0].tolist()
        cells = [cell for cell in nearest if len(self._cells[cell])]
        for cell in set(cells) - self._cell_blocks.keys():
            self._cell_blocks[cell] = self._block(self._cells[cell])
        tracks = np.concatenate([self._sample, *(self._cells[cell] for cell in cells)])
        blocks = [*self._blocks, *(self._cell_blocks[cell] for cell in cells)]
        found, order = self._row(self._formula, query, is_member, tracks, blocks), tracks.argsort()
        return Row(tracks[order], found.distances[order], found.terms[:, order])

    def _block(self, tracks: np.ndarray) -> Block:
        rows, names = [table[tracks] for table in self._features], Names(self._names, tracks)
        return Block.of_features(self._layout, self._identities[tracks], names, rows)
