"""Marsyas's single vector: MFCC statistics over a texture window, summed up over the clip."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from mirex_sim._kernels import kernel
from mirex_sim._kernels.panels import contiguous
from mirex_sim.features import Feature
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.levels import MEL_BANDS, mfccs
from mirex_sim.features.frontend.summaries import at_least


class MfccVector(Feature):
    """4 * `coefficients` statistics of MFCCs in decibels: 80 by default, as in Marsyas.

    Each coefficient's mean and standard deviation are taken over every run of `texture_frames`
    frames of 23 ms. The row holds, coefficient by coefficient, the mean of those means; then the
    mean of the deviations, the deviation of the means, and the deviation of the deviations.
    """

    spectra = ((512, 256),)

    coefficients: Annotated[int, Meta(ge=1, le=MEL_BANDS)] = 20
    texture_frames: Annotated[int, Meta(ge=2, le=1000)] = 40

    def extract(self, clip: Clip) -> np.ndarray:
        """Float32, shape (4 * coefficients,)."""
        if self.texture_frames < 2:
            raise ValueError(f"texture_frames must be at least 2, not {self.texture_frames}")
        frames = at_least(clip.shared(mfccs, 512, self.coefficients), self.texture_frames)
        statistics = _texture_statistics(contiguous(frames), self.texture_frames)
        return statistics.ravel().astype(np.float32)


@kernel
def _texture_statistics(frames: np.ndarray, length: int) -> np.ndarray:
    """[over time][over each run of `length` frames][coefficient], each the mean, then deviation."""
    count, size = len(frames) - length + 1, frames.shape[1]
    window, sums = np.zeros((2, size)), np.zeros((2, 2, size))
    origin = frames[0].astype(np.float64)  # a constant coefficient then has no rounding to amplify
    for frame in range(len(frames)):
        for c in range(size):
            entering = frames[frame, c] - origin[c]
            window[0, c] += entering
            window[1, c] += entering**2
        if frame >= length - 1:
            for c in range(size):
                mean = window[0, c] / length
                variance = max(window[1, c] / length - mean**2, 0.0)
                sums[0, 0, c] += mean
                sums[0, 1, c] += np.sqrt(variance)
                sums[1, 0, c] += mean**2
                sums[1, 1, c] += variance
                leaving = frames[frame - length + 1, c] - origin[c]
                window[0, c] -= leaving
                window[1, c] -= leaving**2
    sums /= count
    sums[1] = np.sqrt(np.maximum(sums[1] - sums[0] ** 2, 0))
    sums[0, 0] += origin
    return sums
