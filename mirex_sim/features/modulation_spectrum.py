"""How fast the spectrum changes at each fineness: log power by 10 rates and 12 ripple densities.

It tells held notes (fine and slow) from speech (fine and fast) and from drums (broad and fast).
"""

from functools import cache

import numpy as np

from mirex_sim.features import Feature
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.levels import FRAME_RATE, SEMITONE_SPECTRUM, cepstrum
from mirex_sim.features.frontend.summaries import blocks, pooled

_BLOCK = 128
_RATES = np.geomspace(0.5, 20, 10)
_DENSITIES = 12


class ModulationSpectrum(Feature):
    spectra = (SEMITONE_SPECTRUM,)

    def extract(self, clip: Clip) -> np.ndarray:
        series = blocks(clip.shared(cepstrum), _BLOCK, _BLOCK // 2)
        window = np.hanning(_BLOCK).astype(np.float32)
        spectra = np.fft.rfft((series - series.mean(axis=-1, keepdims=True)) * window)
        power = (np.abs(spectra) ** 2).mean(axis=0)
        return np.log1p(pooled(_rate_filters() @ power.T, _DENSITIES)).ravel()


@cache
def _rate_filters() -> np.ndarray:
    """(rates, bins): triangles that reach about to the next rate, and at least to the next bin."""
    hertz = np.fft.rfftfreq(_BLOCK, 1 / FRAME_RATE)
    reach = np.maximum(_RATES * np.log(_RATES[1] / _RATES[0]), hertz[1])
    weights = np.maximum(1 - np.abs(hertz - _RATES[:, None]) / reach[:, None], 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
