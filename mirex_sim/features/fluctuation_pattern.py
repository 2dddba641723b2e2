"""The Fluctuation Pattern (Pampalk 2006): loudness modulation, 12 bands by 30 rates to 10 Hz."""

import numpy as np

from mirex_sim.features import Feature
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.levels import FRAME_RATE, mel_levels
from mirex_sim.features.frontend.modulation import blur, fluctuation_strength
from mirex_sim.features.frontend.summaries import blocks

_BLOCK = 128
_RATES = np.arange(1, 32)
_GROUPS = np.eye(12, dtype=np.float32).repeat([1, 1, 2, 2, 2, 2, 2, 2, 4, 5, 6, 7], axis=0)


class FluctuationPattern(Feature):
    spectra = ((512, 256),)

    def extract(self, clip: Clip) -> np.ndarray:
        levels = clip.shared(mel_levels, 512) @ _GROUPS
        modulation = np.abs(np.fft.rfft(blocks(levels, _BLOCK, _BLOCK // 2))[..., _RATES])
        modulation *= fluctuation_strength(_RATES * FRAME_RATE / _BLOCK)
        patterns = blur(12) @ np.abs(np.diff(modulation)) @ blur(30).T
        patterns.sort(axis=0)  # several times as fast as np.median
        return (patterns[(len(patterns) - 1) // 2] + patterns[len(patterns) // 2]).ravel() / 2
