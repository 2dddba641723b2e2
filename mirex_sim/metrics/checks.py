"""What every measure asks of its input. Each check returns the input in the form that they use."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from mirex_sim.errors import MirexError

NOBODY = -1  # pads a list of results that is shorter than the others


def check_k(k: int) -> int:
    """A number of results."""
    if not isinstance(k, Integral) or isinstance(k, bool) or k < 1:
        raise MirexError(f"k must be a whole number of 1 or more, not {k!r}")
    return int(k)


def check_distances(distances: ArrayLike) -> np.ndarray:
    """A square array of finite numbers. An array is not copied."""
    array = _as_array(distances, "distances")
    square = array.ndim == 2 and 0 < len(array) == array.shape[1]
    if not square or array.dtype.kind not in "fiu":
        raise MirexError(f"distances must be a square array of numbers, not {_describe(array)}")
    if not np.isfinite([array.min(), array.max()]).all():
        raise MirexError("the distances hold NaN or infinite values")
    return array


def check_neighbours(neighbours: ArrayLike, k: int | None = None) -> np.ndarray:
    """The first `k` results of each query, or all of them."""
    array = _as_array(neighbours, "neighbours")
    if array.ndim != 2 or not array.size or array.dtype.kind not in "iu":
        raise MirexError(
            f"neighbours must be an (n, k) array of integers, not {_describe(array)}; "
            "metrics.nearest(distances, k) makes one"
        )
    if k is not None and check_k(k) > array.shape[1]:
        raise MirexError(f"k is {k}, but neighbours has only {array.shape[1]} results a query")
    array = array[:, :k]
    if array.min() < NOBODY or array.max() >= len(array):
        raise MirexError(f"neighbours must be tracks from 0 to {len(array) - 1}, or NOBODY")
    if (array == np.arange(len(array))[:, None]).any():
        raise MirexError("neighbours lists a query among its own results; leave it out")
    return array if array.dtype.kind == "i" else array.astype(np.intp)


def check_positions(positions: ArrayLike, size: int, name: str) -> np.ndarray:
    """Positions in a collection of `size` tracks, in any shape."""
    array = _as_array(positions, name)
    if array.dtype.kind not in "iu" or not ((array >= 0) & (array < size)).all():
        raise MirexError(f"{name} must hold the positions of tracks, from 0 to {size - 1}")
    return array


def _as_array(values: ArrayLike, name: str) -> np.ndarray:
    try:
        return np.asarray(values)
    except ValueError:
        raise MirexError(f"the rows of {name} differ in length") from None


def _describe(array: np.ndarray) -> str:
    return f"{array.dtype} of shape {array.shape}"
