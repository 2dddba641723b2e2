"""The Spectral Pattern (Seyerlehner): each band's sorted levels in its louder quarter seconds."""

import numpy as np

from mirex_sim.compiled import kernel
from mirex_sim.features import Feature
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.levels import semitone_levels
from mirex_sim.features.frontend.summaries import quantile

_BLOCK = 10
_BLOCK_HOP = 5
_CONTEXT = 100  # frames on either side


class SpectralPattern(Feature, frozen=True):
    def extract(self, clip: Clip) -> np.ndarray:
        levels = clip.shared(semitone_levels)
        ordered = _sorted_blocks(levels, _surrounding_level(levels))
        return quantile(ordered.reshape(len(ordered), -1).T, 0.9)


def _surrounding_level(levels: np.ndarray) -> np.ndarray:
    """For each frame, the mean over all bands and the frames around it that exist."""
    totals = np.concatenate([[0], levels.mean(axis=1).cumsum(dtype=np.float64)])
    frames = np.arange(len(levels))
    start, stop = np.maximum(frames - _CONTEXT, 0), np.minimum(frames + _CONTEXT + 1, len(levels))
    return ((totals[stop] - totals[start]) / (stop - start)).astype(np.float32)


@kernel
def _sorted_blocks(levels: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """(blocks, rank, bands) of `levels - offsets`, by an insertion sort of all bands at once."""
    count, bands = (len(levels) - _BLOCK) // _BLOCK_HOP + 1, levels.shape[1]
    out = np.empty((count, _BLOCK, bands), np.float32)
    for block in range(count):
        for rank in range(_BLOCK):
            frame = block * _BLOCK_HOP + rank
            new = out[block, rank]
            for band in range(bands):
                new[band] = levels[frame, band] - offsets[frame]
            for lower in range(rank):
                old = out[block, lower]
                for band in range(bands):
                    a, b = old[band], new[band]
                    old[band], new[band] = (a if a < b else b), (b if a < b else a)
    return out
