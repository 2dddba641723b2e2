"""The tasks that compare one block of tracks with another."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mirex_sim.distances import proximity
from mirex_sim.distances.gaussians import JensenShannon
from mirex_sim.distances.scaling import Standardiser
from mirex_sim.distances.vectors import L1, L2, Cosine

DISTANCES: dict[str, Any] = {"l1": L1, "l2": L2, "cosine": Cosine, "js": JensenShannon}

# A track's neighbourhood, for local scaling: this share of the reference, or this many if more.
_NEIGHBOURHOOD_SHARE = 0.1
_MIN_NEIGHBOURHOOD = 10


class Layout(NamedTuple):
    """How one component's rows are made ready for its kernel."""

    distance: str
    standardiser: Standardiser | None


class Block:
    """Some tracks, laid out for each component's kernel. Equal identities mean equal tracks."""

    def __init__(
        self, identities: np.ndarray, layouts: Sequence[Layout], features: Sequence[np.ndarray]
    ) -> None:
        self.identities = identities
        self.components = [
            DISTANCES[distance](standardiser.apply(rows) if standardiser else rows)
            for (distance, standardiser), rows in zip(layouts, features, strict=True)
        ]


def parts(rows: Block, columns: Block, same: bool = False) -> np.ndarray:
    """(components, rows, columns) of unscaled distances. `same` halves a block's own tile."""
    pairs = zip(rows.components, columns.components, strict=True)
    tiles = np.array([own.against(other, upper=same) for own, other in pairs])
    if same:
        tiles = np.triu(tiles)
        tiles += tiles.transpose(0, 2, 1)
    twins = np.flatnonzero(rows.identities[:, None] == columns.identities)
    tiles.reshape(len(tiles), -1)[:, twins] = 0
    return tiles


def scaled_parts(
    rows: Block, columns: Block, same: bool, row_factors: np.ndarray, column_factors: np.ndarray
) -> np.ndarray:
    """`parts`, each times a factor of both tracks. Factors are (tracks, components)."""
    tiles = parts(rows, columns, same)
    for tile, own, other in zip(tiles, row_factors.T, column_factors.T, strict=True):
        tile *= np.outer(own, other)
    return tiles


def combined(*pair: Any) -> np.ndarray:
    """The sum of `scaled_parts(*pair)`."""
    return scaled_parts(*pair).sum(axis=0)


def rescaled(*pair_and_fits: Any) -> np.ndarray:
    """`combined(*pair)` under Mutual Proximity."""
    *pair, row_fits, column_fits = pair_and_fits
    tile = combined(*pair)
    proximity.rescale(tile, row_fits, column_fits)
    return tile


def track_moments(*pair: Any) -> tuple[np.ndarray, np.ndarray]:
    """The `proximity.moments` of the rows, and of the columns, of `combined(*pair)`."""
    tile = combined(*pair)
    return proximity.moments(tile), proximity.moments(tile.T)


def radii(rows: Block, *reference: Block) -> np.ndarray:
    """(tracks, components): each track's mean distance to its neighbourhood in the reference."""
    distances = np.concatenate([parts(rows, columns) for columns in reference], axis=2)
    size = max(_MIN_NEIGHBOURHOOD, int(_NEIGHBOURHOOD_SHARE * distances.shape[2]))
    distances[distances == 0] = np.inf  # itself and its copies
    distances.sort()
    nearest = distances[..., :size]
    found = np.isfinite(nearest)
    total = np.where(found, nearest, 0).sum(axis=2, dtype=np.float64)
    return np.where(total > 0, total / np.maximum(found.sum(axis=2), 1), 1).T
