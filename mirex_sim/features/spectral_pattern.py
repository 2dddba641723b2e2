"""The Spectral Pattern: each band's sorted levels in its louder quarter seconds."""

import math

import numpy as np

from mirex_sim._kernels import inlined, kernel
from mirex_sim._kernels.lanes import WIDTH, Lanes, fill, load, maximum, minimum, store
from mirex_sim._kernels.panels import aligned_zeros, contiguous
from mirex_sim.features import Feature
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.levels import SEMITONE_SPECTRUM, semitone_levels
from mirex_sim.features.frontend.summaries import at_least

_BLOCK = 10  # frames
_BLOCK_HOP = 5
_QUANTILE = 0.9
_CONTEXT = 100  # frames on either side, 2.3 s
_GROUP = 5  # values that `_insert` takes at once; it divides _BLOCK


class SpectralPattern(Feature):
    """980 levels in decibels, at index 98 * rank + band.

    The levels of 98 semitone bands, less the mean level of the surrounding 4.7 s, are cut into
    blocks of 10 frames. Each band is sorted within each block, so rank 0 is its quietest frame.
    A value is the 0.9 quantile over blocks.

    It is a reconstruction of Seyerlehner's feature (MIREX 2009); `docs/methods.md` says which
    steps are inferred.
    """

    spectra = (SEMITONE_SPECTRUM,)

    def extract(self, clip: Clip) -> np.ndarray:
        """Float32, shape (980,)."""
        levels = at_least(clip.shared(semitone_levels), _BLOCK)
        return _pattern(contiguous(levels), _surrounding_level(levels)).ravel()


def _surrounding_level(levels: np.ndarray) -> np.ndarray:
    """For each frame, the mean over all bands and the frames around it that exist."""
    totals = np.concatenate([[0], levels.sum(axis=1).cumsum(dtype=np.float64)])
    frames = np.arange(len(levels))
    start, stop = np.maximum(frames - _CONTEXT, 0), np.minimum(frames + _CONTEXT + 1, len(levels))
    return ((totals[stop] - totals[start]) / ((stop - start) * levels.shape[1])).astype(np.float32)


@inlined
def _ordered(a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
    return maximum(a, b), minimum(a, b)


@inlined
def _insert(descending: np.ndarray, row: int, count: int, groups: np.ndarray, group: int) -> None:
    """In each lane, keep in a row the `count` greatest of its own and a group's five values."""
    a, b, c = load(groups, (group, 0)), load(groups, (group, 1)), load(groups, (group, 2))
    d, e = load(groups, (group, 3)), load(groups, (group, 4))
    for place in range(count):
        held, a = _ordered(load(descending, (row, place)), a)
        held, b = _ordered(held, b)
        held, c = _ordered(held, c)
        held, d = _ordered(held, d)
        held, e = _ordered(held, e)
        store(descending, (row, place), held)


@kernel
def _pattern(levels: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """(rank in the block, band) of `levels - offsets`, with one band in each lane.

    Only the top tenth of the blocks bears on the quantile, so only that is kept sorted.
    """
    blocks, bands = (len(levels) - _BLOCK) // _BLOCK_HOP + 1, levels.shape[1]
    from_top = (1 - _QUANTILE) * (blocks - 1)
    kept, nothing = math.ceil(from_top) + 1, fill(np.float32(-np.inf))
    frames = aligned_zeros((1, _GROUP, WIDTH), levels.dtype)
    block = aligned_zeros((1, _BLOCK, WIDTH), levels.dtype)
    waiting = aligned_zeros((_BLOCK, _GROUP, WIDTH), levels.dtype)
    top = aligned_zeros((_BLOCK, kept, WIDTH), levels.dtype)
    out = np.empty((_BLOCK, bands), np.float32)
    for start in range(0, bands, WIDTH):
        band = min(start, bands - WIDTH)
        top[:] = waiting[:] = -np.inf
        for number in range(blocks):
            for done in range(0, _BLOCK, _GROUP):
                for step in range(_GROUP):
                    frame = number * _BLOCK_HOP + done + step
                    store(frames, (0, step), load(levels, (frame, band)) - fill(offsets[frame]))
                    store(block, (0, done + step), nothing)
                _insert(block, 0, done + _GROUP, frames, 0)
            # Counted from the end, so that only the first group can be short.
            place = (blocks - 1 - number) % _GROUP
            for rank in range(_BLOCK):
                store(waiting, (rank, place), load(block, (0, _BLOCK - 1 - rank)))
            if place == 0:
                for rank in range(_BLOCK):
                    _insert(top, rank, kept, waiting, rank)
        for rank in range(_BLOCK):
            above, below = load(top, (rank, int(from_top), 0)), load(top, (rank, kept - 1))
            store(out, (rank, band), above + (below - above) * fill(np.float32(from_top % 1)))
    return out
