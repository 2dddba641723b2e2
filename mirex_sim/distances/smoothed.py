"""A distance between embeddings that lets each track's neighbours speak for it too."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from mirex_sim._runtime.spans import spans
from mirex_sim.distances.vectors import L2, Cosine

# In a small collection, a neighbourhood is no more than one track in so many.
_TRACKS_PER_NEIGHBOUR = 10
_STRIP_TRACKS = 256
_COSINE = Cosine()


class Smoothed(L2):
    """The Euclidean distance between directions, each moved half way to its neighbours' mean.

    This is the database-side augmentation of image retrieval. It averages away what is peculiar to
    one excerpt, and draws outlying tracks in, so that they are found and hubs are fewer. The
    neighbours are from the sample given to `fit`, and may include the track itself. A candidate's
    cosine distance counts as a share of its mean distance to its own neighbours, or else hubs
    would be everyone's.

    Attributes:
        neighbours: How many are averaged. With 0, tracks rank as they do under `cosine`.
    """

    neighbours: Annotated[int, Meta(ge=0, le=1_000)] = 10

    def fit(self, sample: np.ndarray) -> L2:
        """Keep the sample's distinct directions, with the radius of each one's neighbourhood."""
        directions = np.unique(_COSINE.prepare(sample), axis=0)
        count = min(self.neighbours, len(directions) // _TRACKS_PER_NEIGHBOUR)
        if not count:
            return self
        packed, totals = _COSINE.pack(directions), []
        for strip in spans(len(directions), _STRIP_TRACKS):
            distances = _COSINE.between(_COSINE.pack(directions[strip]), packed)
            # The nearest is the track itself.
            totals.append(np.partition(distances, count)[:, : count + 1].sum(axis=1))
        radii = np.maximum(np.concatenate(totals) / count, np.finfo(np.float32).eps)
        return _Fitted(count, directions, radii)

    def prepare(self, rows: np.ndarray) -> np.ndarray:
        """Vectors of one length, (tracks, values). A row of zeros has no direction of its own."""
        return _COSINE.prepare(rows)


class _Fitted(L2):
    neighbours: int
    directions: np.ndarray
    radii: np.ndarray

    def prepare(self, rows: np.ndarray) -> np.ndarray:
        directions, candidates = _COSINE.prepare(rows), _COSINE.pack(self.directions)
        for strip in spans(len(rows), _STRIP_TRACKS):
            shares = _COSINE.between(_COSINE.pack(directions[strip]), candidates) / self.radii
            # Finding the limit is several times as fast as `argpartition`. Ties with it all count.
            limits = np.partition(shares, self.neighbours - 1)[:, [self.neighbours - 1]]
            tracks, nearest = np.divmod(np.flatnonzero(shares <= limits), len(self.directions))
            counts = np.bincount(tracks)
            sums = np.add.reduceat(self.directions[nearest], counts.cumsum() - counts)
            directions[strip] += sums / counts[:, None]
        return _COSINE.prepare(directions)
