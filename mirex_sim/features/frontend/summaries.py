"""Ways to sum up frames, (frames, values), over time."""

from functools import cache, lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mirex_sim._kernels import kernel
from mirex_sim._kernels.panels import contiguous


def at_least(frames: np.ndarray, count: int) -> np.ndarray:
    """The frames, repeated to make `count` if there are fewer."""
    return frames if len(frames) >= count else np.resize(frames, (count, frames.shape[1]))


def blocks(frames: np.ndarray, length: int, hop: int) -> np.ndarray:
    """A view, (blocks, values, length). An incomplete last block is dropped."""
    return sliding_window_view(at_least(frames, length), length, axis=0)[::hop]


def gaussian(frames: np.ndarray, ridge: float) -> np.ndarray:
    """The covariance's lower triangle, row by row, then the mean: n (n + 3) / 2 numbers.

    `ridge` is added to each variance, so that silence and short clips have a density too. The
    result stays in float64, since rounding can make a near-singular covariance invalid.

    >>> gaussian(np.array([[0, 1], [2, 5]]), ridge=0.5)
    array([2.5, 4. , 8.5, 1. , 3. ])
    """
    centred = frames.astype(np.float64)
    mean = np.ones(len(frames)) @ centred / len(frames)
    centred -= mean
    covariance = centred.T @ centred / max(len(frames) - 1, 1) + ridge * np.eye(len(mean))
    return np.concatenate([covariance[np.tri(len(mean), dtype=bool)], mean])


def moving_mean(values: np.ndarray, width: int, axis: int = 0) -> np.ndarray:
    """A matrix's float32 mean over `width` values along an axis: centred, with the ends mirrored.

    It is SciPy's `uniform_filter1d`, which takes one line at a time and is far slower.
    """
    if values.ndim != 2 or width < 1:
        raise ValueError(f"cannot average a matrix of shape {values.shape} over {width} values")
    rows = contiguous(values.swapaxes(0, axis))
    return _moving_mean(rows, _mirrored(len(rows), width), width).swapaxes(0, axis)


@lru_cache
def _mirrored(count: int, width: int) -> np.ndarray:
    return np.pad(np.arange(count), (width // 2, (width - 1) // 2), "symmetric")


@kernel
def _moving_mean(rows: np.ndarray, order: np.ndarray, width: int) -> np.ndarray:
    out, sums = np.empty_like(rows), np.zeros(rows.shape[1])
    for row in order[: width - 1]:
        for at in range(len(sums)):
            sums[at] += rows[row, at]
    for row in range(len(out)):
        entering, leaving = order[row + width - 1], order[row]
        for at in range(len(sums)):
            total = sums[at] + rows[entering, at]
            out[row, at], sums[at] = total * (1 / width), total - rows[leaving, at]
    return out


def pooled(values: np.ndarray, groups: int) -> np.ndarray:
    """The means of `groups` nearly equal runs of the last axis."""
    return values @ _pooling(values.shape[-1], groups)


@cache
def _pooling(count: int, groups: int) -> np.ndarray:
    sizes = np.diff(np.linspace(0, count, groups + 1).round().astype(int))
    return np.diag(1 / sizes).repeat(sizes, axis=0).astype(np.float32)
