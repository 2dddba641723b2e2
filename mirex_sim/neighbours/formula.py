"""How two blocks of tracks become a tile of a system's distances."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mirex_sim._runtime.spans import Places
from mirex_sim.neighbours.blocks import Block
from mirex_sim.plugins.shipping import Parcel
from mirex_sim.rescaling.fitting import Fit


class Term(NamedTuple):
    """A component's distances, rescaled and then multiplied."""

    component: int
    fit: Fit | None = None
    multiplier: float = 1.0


@dataclass(frozen=True)
class Formula(Parcel):
    """A sum of terms, rescaled. Its fits cover all tracks until `at` picks a tile's."""

    terms: tuple[Term, ...]
    fit: Fit | None = None

    def at(self, rows: Places, columns: Places) -> "Formula":
        """The formula for the tile of these tracks."""
        terms = (term._replace(fit=term.fit and term.fit.at(rows, columns)) for term in self.terms)
        return Formula(tuple(terms), self.fit and self.fit.at(rows, columns))

    def term_tiles(self, rows: Block, columns: Block | None) -> Iterator[np.ndarray]:
        """Each term's tile, (rows, columns). None for `columns` means the rows themselves."""
        others = columns or rows
        twins = np.flatnonzero(rows.identities[:, None] == others.identities)
        for component, fit, multiplier in self.terms:
            tile = rows.distances(component, columns)
            tile.flat[twins] = 0
            if fit:
                tile = fit.apply(tile, rows.names, others.names)
            tile *= np.float32(multiplier)
            yield tile

    def tile(self, rows: Block, columns: Block | None) -> np.ndarray:
        """The distances, (rows, columns), in float32."""
        tiles = self.term_tiles(rows, columns)
        total = next(tiles)
        for tile in tiles:
            total += tile
        return self.fit.apply(total, rows.names, (columns or rows).names) if self.fit else total
