"""Where each track lies on the map."""

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from mirex_sim.metrics import NOBODY

_PERPLEXITY = 10
# scikit-learn's t-SNE reads 3 x perplexity + 1 neighbours of a track, and expects one to spare.
MAP_DEPTH = 3 * _PERPLEXITY + 2
# Against scikit-learn's 1000 and 0.5, these save time and still part the clusters.
_ITERATIONS = 500
_ANGLE = 0.8


def lay_out(neighbours: np.ndarray) -> np.ndarray:
    """(n, 2) places from 0 to 1, by t-SNE (van der Maaten and Hinton, 2008).

    `neighbours` is each track's results, nearest first and padded with `NOBODY`. Only their order
    is used, so a sparse matrix serves as well as a full one, and the distances' scale is no matter.
    """
    from sklearn.manifold import TSNE  # slow to import

    size = len(neighbours)
    if size < 3:
        return np.linspace(0, 1, size + 2)[1:-1, None].repeat(2, axis=1)
    listed = np.median((neighbours != NOBODY).sum(axis=1))
    tsne = TSNE(
        perplexity=float(np.clip(listed, 1, _PERPLEXITY)),
        metric="precomputed",
        init="random",
        max_iter=_ITERATIONS,
        angle=_ANGLE,
        random_state=0,
    )
    # One thread gives the same map on any number of cores, and never waits for a busy one.
    with threadpool_limits(1):
        places = tsne.fit_transform(_rank_graph(neighbours)).astype(float)
    return (places - places.min(axis=0)) / np.ptp(places, axis=0)


def _rank_graph(neighbours: np.ndarray) -> csr_array:
    """`MAP_DEPTH` edges from every track, as t-SNE needs. A shorter list is repeated."""
    size = len(neighbours)
    listed = (neighbours != NOBODY).sum(axis=1, keepdims=True)
    targets = np.take_along_axis(neighbours, np.arange(MAP_DEPTH) % np.maximum(listed, 1), axis=1)
    # A track without results is placed by one that lists it, if there is one.
    listers = np.roll(np.arange(size), 1)
    listers[neighbours[neighbours != NOBODY]] = np.nonzero(neighbours != NOBODY)[0]
    targets = np.where(listed, targets, listers[:, None])
    # t-SNE squares these, so that an edge's weight falls exponentially with its rank.
    lengths = np.tile(np.sqrt(np.arange(1, MAP_DEPTH + 1)), size)
    starts = np.arange(size + 1) * MAP_DEPTH
    return csr_array((lengths, targets.ravel(), starts), shape=(size, size))
