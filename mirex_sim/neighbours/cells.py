"""An inverted file by FAISS: tracks in cells, and for any point the cells that lie nearest."""

import importlib.util
import math
from dataclasses import dataclass
from types import ModuleType

import numpy as np

from mirex_sim.errors import MirexError

# FAISS's advice is from 4 to 16 times the root of the collection's size.
_CELLS_PER_ROOT = 4
# A rough clustering will do, since the number of cells to search is then measured.
_TRAINING_TRACKS_PER_CELL = 32
_ITERATIONS = 5
_SEED = 0


def check_faiss() -> None:
    """Refuse, before any work, a job that would fail for want of it."""
    if not importlib.util.find_spec("faiss"):
        raise MirexError("`approximate=True` needs FAISS: pip install 'mirex-sim[approximate]'")


def _faiss() -> ModuleType:
    import faiss

    faiss.omp_set_num_threads(1)  # for the calling thread, so that its sums come in one order
    return faiss


@dataclass(frozen=True)
class Cells:
    """The cells' centres, (cells, dimensions)."""

    centres: np.ndarray

    @classmethod
    def fit(cls, points: np.ndarray) -> "Cells":
        """By k-means, on points, (tracks, dimensions), that are in random order."""
        count = min(round(_CELLS_PER_ROOT * math.sqrt(len(points))), len(points))
        means = _faiss().Kmeans(
            points.shape[1], count, niter=_ITERATIONS, seed=_SEED, min_points_per_centroid=1
        )
        means.train(points[: count * _TRAINING_TRACKS_PER_CELL])
        return cls(means.centroids)

    def __len__(self) -> int:
        return len(self.centres)

    def nearest(self, points: np.ndarray, count: int) -> np.ndarray:
        """Each point's nearest cells, (points, count), nearest first."""
        return _faiss().knn(points, self.centres, count)[1].astype(np.uint16)

    def places(self, points: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """How many cells are nearer to each point than the given ones, (points, any), are."""
        distances = (self.centres**2).sum(axis=1) - 2 * points @ self.centres.T
        given = np.take_along_axis(distances, cells.astype(int), axis=1)
        return np.column_stack([(distances < limit[:, None]).sum(axis=1) for limit in given.T])


def members(cell_of: np.ndarray, count: int) -> list[np.ndarray]:
    """For each of `count` cells, the places in `cell_of` that name it, in order."""
    order = np.argsort(cell_of, kind="stable")
    return np.split(order, np.bincount(cell_of, minlength=count).cumsum()[:-1])
