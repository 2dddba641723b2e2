"""Marsyas's single vector: MFCC statistics over a texture window, summed up over the clip."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from mirex_sim.compiled import kernel
from mirex_sim.features import Feature
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.levels import MEL_BANDS, mfccs
from mirex_sim.features.frontend.summaries import at_least


class MfccVector(Feature, frozen=True):
    coefficients: Annotated[int, Meta(ge=1, le=MEL_BANDS)] = 20
    texture_frames: Annotated[int, Meta(ge=2, le=1000)] = 40

    def extract(self, clip: Clip) -> np.ndarray:
        frames = at_least(clip.shared(mfccs, 512, self.coefficients), self.texture_frames)
        texture = _running_moments(np.ascontiguousarray(frames.T, np.float64), self.texture_frames)
        return np.concatenate([texture.mean(axis=1), texture.std(axis=1)], dtype=np.float32)


@kernel
def _running_moments(series: np.ndarray, length: int) -> np.ndarray:
    """The means, then the standard deviations, of every run of `length` in each row."""
    rows, count = series.shape
    out = np.empty((2 * rows, count - length + 1))
    for row in range(rows):
        values = series[row] - series[row, 0]  # a constant row then has no rounding to amplify
        total, squares = values[: length - 1].sum(), (values[: length - 1] ** 2).sum()
        for start in range(out.shape[1]):
            entering, leaving = values[start + length - 1], values[start]
            mean = (total + entering) / length
            out[row, start] = mean + series[row, 0]
            out[rows + row, start] = np.sqrt(max((squares + entering**2) / length - mean**2, 0.0))
            total += entering - leaving
            squares += entering**2 - leaving**2
    return out
