"""Rescaling any square array."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from mirex_sim._runtime.spans import spans
from mirex_sim.errors import MirexError
from mirex_sim.formats.matrices import as_distances, failed_tracks
from mirex_sim.rescaling import RESCALERS, Rescaler
from mirex_sim.rescaling.fitting import fit_matrix, rescale_matrix
from mirex_sim.rescaling.ranks import MutualRanks, ranks

_STRIP_TRACKS = 256


def rescale_distances(
    distances: ArrayLike,
    method: str | Rescaler | type[Rescaler] = "mp",
    *,
    similarities: bool = False,
    names: Iterable[str] | None = None,
) -> np.ndarray:
    """Any square array of distances, rescaled. It need not be symmetric.

    A track at one huge distance from all others, as systems write a failed one, has no say in the
    others' distances, and ends up at twice the largest of them.

    Args:
        distances: Shape (tracks, tracks), with a row for each query. The diagonal counts as 0.
        method: `mp`, `mp-empirical`, `local`, `snn`, `pv`, or a `Rescaler`.
        similarities: Whether larger values mean nearer tracks.
        names: The tracks' names, for errors.

    Returns:
        A new float64 array of the same shape.

    Example:
        >>> rescale_distances([[0, 1, 5], [1, 0, 3], [5, 3, 0]], "pv").round().tolist()
        [[0.0, 0.0, 2.0], [0.0, 0.0, 1.0], [2.0, 1.0, 0.0]]
    """
    rescaler = RESCALERS.make(method)
    result = np.array(as_distances(distances, similarities=similarities), np.float64, order="C")
    np.fill_diagonal(result, 0)
    if result.min() < 0:
        raise MirexError("`distances` must not be negative")
    names = [f"track {number}" for number in range(len(result))] if names is None else list(names)
    if len(names) != len(result):
        raise MirexError(f"there are {len(names):,} `names` for {len(result):,} tracks")
    if not (failed := failed_tracks(result)).any():
        return _rescaled(rescaler, result, names)
    kept = np.flatnonzero(~failed)
    others = _rescaled(rescaler, result[np.ix_(kept, kept)], [names[at] for at in kept.tolist()])
    result[:] = beyond(others.max())
    result[np.ix_(kept, kept)] = others
    np.fill_diagonal(result, 0)
    return result


def mutual_proximity(distances: ArrayLike) -> np.ndarray:
    """`rescale_distances` by Mutual Proximity (Schnitzer, Flexer, Schedl and Widmer, 2011).

    It takes and returns shape (tracks, tracks). Each result is 1 - MP, from 0 to 1.

    >>> mutual_proximity([[0, 1, 5], [1, 0, 3], [5, 3, 0]]).round(2)[0].tolist()
    [0.0, 0.59, 0.99]
    """
    return rescale_distances(distances, "mp")


def beyond(largest: float) -> float:
    """The distance of a track that has none, given the largest real one."""
    # No farther than need be: MIREX's evaluator divides by the largest distance, in float32.
    return 2 * float(largest) or 1.0


def _rescaled(rescaler: Rescaler, matrix: np.ndarray, names: Sequence[str]) -> np.ndarray:
    if rescaler.scale_free:
        matrix /= matrix.max() or 1
    if not isinstance(rescaler, MutualRanks):
        rescale_matrix(fit_matrix(rescaler, matrix, names), matrix, names)
        return matrix
    # r(y, x) goes by d(y, x), which a tile of an asymmetric matrix does not hold.
    strips = spans(len(matrix), _STRIP_TRACKS)
    found = np.empty(matrix.shape, np.float32)  # exact, since ranks go in halves
    for at in strips:
        found[at] = ranks(rescaler.fit(matrix[at]), matrix[at])
    for at in strips:
        there, back = found[at].astype(np.float64), found[:, at].T
        matrix[at] = rescaler.combine(matrix[at], there, back, len(matrix)) * (matrix[at] > 0)
    return matrix
