"""The Spectral Pattern (Seyerlehner): each band's sorted levels in its louder quarter seconds."""

import math

import numpy as np

from mirex_sim._kernels import inlined, kernel
from mirex_sim._kernels.lanes import WIDTH, Lanes, fill, load, maximum, minimum, store
from mirex_sim._kernels.panels import aligned_zeros
from mirex_sim.features import Feature
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.levels import SEMITONE_SPECTRUM, semitone_levels

_BLOCK = 10
_BLOCK_HOP = 5
_QUANTILE = 0.9
_CONTEXT = 100  # frames on either side


class SpectralPattern(Feature):
    spectra = (SEMITONE_SPECTRUM,)

    def extract(self, clip: Clip) -> np.ndarray:
        levels = clip.shared(semitone_levels)
        return _pattern(levels, _surrounding_level(levels)).ravel()


def _surrounding_level(levels: np.ndarray) -> np.ndarray:
    """For each frame, the mean over all bands and the frames around it that exist."""
    totals = np.concatenate([[0], np.einsum("fb->f", levels).cumsum(dtype=np.float64)])
    frames = np.arange(len(levels))
    start, stop = np.maximum(frames - _CONTEXT, 0), np.minimum(frames + _CONTEXT + 1, len(levels))
    return ((totals[stop] - totals[start]) / ((stop - start) * levels.shape[1])).astype(np.float32)


@inlined
def _insert(descending: np.ndarray, row: int, count: int, value: Lanes) -> None:
    """Keep the `count` greatest in a row, in each lane."""
    for place in range(count):
        held = load(descending, (row, place))
        store(descending, (row, place), maximum(held, value))
        value = minimum(held, value)


@kernel
def _pattern(levels: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """(rank in the block, band) of `levels - offsets`, with one band in each lane.

    Only the top tenth of the blocks bears on the quantile, so only that is kept sorted.
    """
    blocks, bands = (len(levels) - _BLOCK) // _BLOCK_HOP + 1, levels.shape[1]
    from_top = (1 - _QUANTILE) * (blocks - 1)
    kept = math.ceil(from_top) + 1
    block = aligned_zeros((1, _BLOCK, WIDTH), levels.dtype)
    top = aligned_zeros((_BLOCK, kept, WIDTH), levels.dtype)
    out = np.empty((_BLOCK, bands), np.float32)
    for start in range(0, bands, WIDTH):
        band = min(start, bands - WIDTH)
        top[:] = -np.inf
        for first in range(0, blocks * _BLOCK_HOP, _BLOCK_HOP):
            for step in range(_BLOCK):
                store(block, (0, step), fill(np.float32(-np.inf)))
                level = load(levels, (first + step, band)) - fill(offsets[first + step])
                _insert(block, 0, step + 1, level)
            for rank in range(_BLOCK):
                _insert(top, rank, kept, load(block, (0, _BLOCK - 1 - rank)))
        for rank in range(_BLOCK):
            above, below = load(top, (rank, int(from_top), 0)), load(top, (rank, kept - 1))
            store(out, (rank, band), above + (below - above) * fill(np.float32(from_top % 1)))
    return out
