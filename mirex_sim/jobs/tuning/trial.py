"""One labelled collection, ready to score many weightings of the same component distances."""

from collections.abc import Sequence

import numpy as np

from mirex_sim._kernels import kernel
from mirex_sim._runtime.spans import spans
from mirex_sim.rescaling import Rescaler
from mirex_sim.rescaling.fitting import fit_matrix

TUNING_KS = (1, 5, 10, 50, 100)

_EXCLUDED = np.iinfo(np.int64).max
_STRIP_ROWS = 64  # so that a strip stays in cache from rescaling to scoring


class Trial:
    """`matrices` is (components, tracks, tracks); genres, artists and folds are codes from 0.

    `vote` asks for k-NN accuracy, not precision.
    """

    def __init__(
        self,
        matrices: np.ndarray,
        names: Sequence[str],
        genres: np.ndarray,
        artists: np.ndarray,
        folds: np.ndarray,
        *,
        rescaler: Rescaler | None,
        vote: bool,
    ) -> None:
        self.artists, self.folds, self.fold_count = artists, folds, folds.max() + 1
        self._matrices, self._names, self._genres = matrices, names, genres
        self._rescaler, self._vote = rescaler, vote
        # Enough neighbours to leave the largest k when any one more fold is hidden.
        self._depth = min(TUNING_KS[-1] + np.bincount(folds).max(), len(folds))

    def scores(self, weights: np.ndarray) -> np.ndarray:
        """(query, hidden fold, k). A query searches every fold but its own and the hidden one."""
        size, names, rescaler = len(self.folds), self._names, self._rescaler
        matrix = np.einsum("c,cij->ij", weights.astype(np.float32), self._matrices)
        fit = rescaler and fit_matrix(rescaler, matrix[:, : rescaler.sample], names)
        scores = np.empty((size, self.fold_count, len(TUNING_KS)))
        for span in spans(size, _STRIP_ROWS):
            strip = matrix[span]
            if fit:
                strip = fit.at(span, slice(None)).apply(strip, names[span], names)
            keys = _sort_keys(strip.view(np.int32), self.folds[span], self.folds)
            keys.partition(self._depth - 1)
            nearest = np.sort(keys[:, : self._depth])
            _score(nearest, self._genres[span], self._genres, self.folds, self._vote, scores[span])
        return scores

    def fold_scores(self, weights: np.ndarray) -> np.ndarray:
        """(queries' fold, hidden fold, k): the mean of `scores` over queries."""
        scores = self.scores(weights)
        return np.array([scores[self.folds == f].mean(axis=0) for f in range(self.fold_count)])

    def query_scores(self, weights: np.ndarray) -> np.ndarray:
        """(query, k), with no fold hidden but the query's own."""
        return self.scores(weights)[np.arange(len(self.folds)), self.folds]


@kernel
def _sort_keys(bits: np.ndarray, row_folds: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Distance and track as one integer, which NumPy sorts far faster than it argsorts."""
    keys = np.empty(bits.shape, np.int64)
    for row in range(len(bits)):
        for track in range(len(folds)):
            key = np.int64(bits[row, track]) << 32 | track
            keys[row, track] = _EXCLUDED if folds[track] == row_folds[row] else key
    return keys


@kernel
def _score(
    nearest: np.ndarray,
    row_genres: np.ndarray,
    genres: np.ndarray,
    folds: np.ndarray,
    vote: bool,
    out: np.ndarray,
) -> None:
    votes, found = np.empty(genres.max() + 1, np.int64), np.empty(nearest.shape[1] + 1, np.int64)
    for row in range(len(nearest)):
        for hidden in range(out.shape[1]):
            count = 0
            for key in nearest[row]:
                if key == _EXCLUDED or count == TUNING_KS[-1]:
                    break
                track = np.uint32(key)
                found[count] = genres[track]
                count += folds[track] != hidden
            votes[:] = 0
            taken = hits = most = 0
            for place, k in enumerate(TUNING_KS):
                for genre in found[taken : min(k, count)]:
                    hits += genre == row_genres[row]
                    if vote:
                        votes[genre] += 1
                        most = max(most, votes[genre])
                taken = min(k, count)
                right = False
                for genre in found[: taken * vote]:
                    if votes[genre] == most:  # of tied genres, that of the nearest result wins
                        right = genre == row_genres[row]
                        break
                out[row, hidden, place] = right if vote else hits / max(taken, 1)
