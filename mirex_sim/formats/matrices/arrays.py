"""Square arrays that are not plain distances: lone triangles, similarities, failed tracks."""

import numpy as np
from numpy.typing import ArrayLike

from mirex_sim.errors import MirexError
from mirex_sim.formats.matrices.faults import Faults
from mirex_sim.formats.matrices.similarities import settle

LONE_TRIANGLE = "only one triangle of the matrix is filled in"

_SAME = 1e-3  # a failed track's distances may differ by this share, as by rounding
_PROBES = 64
_HUGE = 100  # times the largest real distance


def as_distances(values: ArrayLike, *, similarities: bool = False) -> np.ndarray:
    """An (n, n) array, checked and put right as a matrix file would be. It is never changed.

    A lone triangle, with zeros or NaN in the other, is mirrored. Similarities are refused unless
    `similarities` is true, and then become distances in the opposite order.

    >>> as_distances([[0, 2], [0, 0]]).tolist()
    [[0, 2], [2, 0]]
    """
    return check_square(np.asarray(values), Faults(None), similarities=similarities, owned=False)


def check_square(
    values: np.ndarray, faults: Faults, *, similarities: bool, owned: bool = True
) -> np.ndarray:
    """The work of `as_distances`. An `owned` array is changed in place, to spare its memory."""
    if values.ndim != 2 or len(values) != values.shape[1] or values.dtype.kind not in "fiu":
        raise faults.error(
            None, f"expected a square array of numbers, not {values.dtype} of shape {values.shape}"
        )
    if not values.size:
        raise faults.error(None, "the matrix has no tracks")
    lower, upper = _lacks_lower_triangle(values), _lacks_lower_triangle(values.T)
    if lower != upper:
        faults.against_contract(None, LONE_TRIANGLE)
        values, owned = values if owned else values.copy(), True
        mirror(values if lower else values.T)
        np.fill_diagonal(values, np.nan_to_num(values.diagonal()))
    if not np.isfinite([values.min(), values.max()]).all():
        raise faults.error(None, "the distances hold NaN or infinite values")
    return settle(values, np.arange(len(values)), faults, similarities=similarities, owned=owned)


def mirror(values: np.ndarray) -> None:
    """Copy the upper triangle of a square array over the lower."""
    for row in range(1, len(values)):
        values[row, :row] = values[:row, row]


def failed_tracks(distances: ArrayLike) -> np.ndarray:
    """Which tracks of an (n, n) matrix are at one distance from all others, beyond every real one.

    Systems mark so a track that they could not analyse, and so does `on_error="pad"`. The result
    is a mask of shape (n,).

    >>> far = 1e9
    >>> failed_tracks([[0, 1, 2, far], [1, 0, 3, far], [2, 3, 0, far], [far, far, far, 0]]).tolist()
    [False, False, False, True]
    """
    distances = np.asarray(distances)
    if distances.ndim != 2 or len(distances) != distances.shape[1]:
        raise MirexError(f"`distances` must be square, not of shape {distances.shape}")
    failed = np.zeros(len(distances), bool)
    if _may_have_failed(distances):
        while (found := _farthest(distances, ~failed)).any():  # there may be several such distances
            failed |= found
    return failed


def _lacks_lower_triangle(values: np.ndarray) -> bool:
    rows = (values[row, :row] for row in range(len(values) - 1, 0, -1))
    return all(((row == 0) | np.isnan(row)).all() for row in rows)


def _may_have_failed(distances: np.ndarray) -> bool:
    """A quick look at a few tracks: a failed one is at the same, largest distance from them all."""
    probes = np.unique(np.linspace(0, len(distances) - 1, _PROBES).astype(int))
    if len(probes) < _PROBES:
        return True
    for sample in (distances[probes], distances[:, probes].T):
        sample[np.arange(_PROBES), probes] = 0
        if (sample >= (1 - _SAME) * sample.max()).sum(axis=0).max() >= _PROBES / 2:
            return True
    return False


def _farthest(distances: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The kept tracks whose row or column holds only the largest distance among the kept."""
    top = _largest(distances, kept)
    is_top = distances >= (1 - _SAME) * top
    np.fill_diagonal(is_top, False)
    is_top[~kept] = is_top[:, ~kept] = False
    counts = np.maximum(is_top.sum(axis=0), is_top.sum(axis=1))
    alone = counts == kept.sum() - 1
    # Failed tracks may be at 0 from each other. So may a real cluster, but that is not as far.
    found = alone if alone.any() else kept & (counts == counts.max())
    rest = kept & ~found
    if top > 0 and rest.sum() > 2 and counts.max() >= rest.sum():
        limit = (1 - _SAME) * top if alone.any() else top / _HUGE
        if 0 < _largest(distances, rest) < limit:
            return found
    return np.zeros_like(kept)


def _largest(distances: np.ndarray, kept: np.ndarray) -> float:
    """Among the kept tracks, off the diagonal."""
    pairs = np.outer(kept, kept)
    np.fill_diagonal(pairs, False)
    return float(distances.max(where=pairs, initial=0))
