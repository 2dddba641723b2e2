"""Ways to sum up frames, (frames, values), over time."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def at_least(frames: np.ndarray, count: int) -> np.ndarray:
    """The frames, repeated to make `count` if there are fewer."""
    return frames if len(frames) >= count else np.resize(frames, (count, frames.shape[1]))


def blocks(frames: np.ndarray, length: int, hop: int) -> np.ndarray:
    """A view, (blocks, values, length). An incomplete last block is dropped."""
    return sliding_window_view(at_least(frames, length), length, axis=0)[::hop]


def gaussian(frames: np.ndarray, ridge: float) -> np.ndarray:
    """The covariance's lower triangle, row by row, then the mean.

    `ridge` is added to each variance, so that silence and short clips have a density too. The
    result stays in float64, since rounding can make a near-singular covariance invalid.
    """
    centred = frames.astype(np.float64)
    mean = np.ones(len(frames)) @ centred / len(frames)
    centred -= mean
    covariance = centred.T @ centred / (len(frames) - 1) + ridge * np.eye(len(mean))
    return np.concatenate([covariance[np.tri(len(mean), dtype=bool)], mean])


def moving_mean(values: np.ndarray, width: int, axis: int = 0) -> np.ndarray:
    """Centred, with the ends mirrored."""
    from scipy.ndimage import uniform_filter1d  # slow to import, and few features need it

    return uniform_filter1d(values, width, axis=axis)


def pooled(values: np.ndarray, groups: int) -> np.ndarray:
    """The means of `groups` nearly equal runs of the last axis."""
    edges = np.linspace(0, values.shape[-1], groups + 1).round().astype(int)
    return np.add.reduceat(values, edges[:-1], axis=-1) / np.diff(edges).astype(np.float32)
