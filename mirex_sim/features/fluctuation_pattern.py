"""The Fluctuation Pattern: loudness modulation, 12 bands by 30 rates to 10 Hz."""

import numpy as np

from mirex_sim.features import Feature
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.fourier import block_spectra
from mirex_sim.features.frontend.levels import FRAME_RATE, mel_levels
from mirex_sim.features.frontend.modulation import blur, fluctuation_strength
from mirex_sim.features.frontend.summaries import blocks

_BLOCK = 128  # frames
_RATES = np.arange(1, 32)  # DFT bins, to 10.4 Hz
_STRENGTHS = fluctuation_strength(_RATES * FRAME_RATE / _BLOCK)
_NO_WINDOW = np.ones(_BLOCK, np.float32)
# How many of the 36 mel bands make up each of the 12, from the lowest.
_GROUPS = np.eye(12, dtype=np.float32).repeat([1, 1, 2, 2, 2, 2, 2, 2, 4, 5, 6, 7], axis=0)


class FluctuationPattern(Feature):
    """360 strengths of modulation, at index 30 * band + rate (Pampalk's thesis, 2006).

    Mel levels are added up in 12 bands. In each block of 3 s, the magnitudes of their DFT over
    time are weighted towards 4 Hz, differenced between neighbouring rates, and blurred. A value is
    the median over blocks, in decibels times frames. Rate r lies at (r + 1.5) * 0.336 Hz.
    """

    spectra = ((512, 256),)

    def extract(self, clip: Clip) -> np.ndarray:
        """Float32, shape (360,)."""
        levels = clip.shared(mel_levels, 512) @ _GROUPS
        modulation = block_spectra(blocks(levels, _BLOCK, _BLOCK // 2), _NO_WINDOW)[..., _RATES]
        patterns = blur(12) @ np.abs(np.diff(modulation * _STRENGTHS)) @ blur(30).T
        patterns.sort(axis=0)  # several times as fast as np.median
        return (patterns[(len(patterns) - 1) // 2] + patterns[len(patterns) // 2]).ravel() / 2
