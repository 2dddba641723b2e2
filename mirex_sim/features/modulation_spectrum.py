"""How fast the spectrum changes at each fineness."""

from functools import cache

import numpy as np

from mirex_sim.features import Feature
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.fourier import block_spectra
from mirex_sim.features.frontend.levels import FRAME_RATE, SEMITONE_SPECTRUM, cepstrum
from mirex_sim.features.frontend.summaries import blocks, pooled

_BLOCK = 128  # frames
_RATES = np.geomspace(0.5, 20, 10)  # hertz
_DENSITIES = 12
_WINDOW = np.hanning(_BLOCK)


class ModulationSpectrum(Feature):
    """120 values of ln(1 + power), at index 12 * rate + density. The design is our own.

    The power is that of the changes in the semitone levels' DCT, over blocks of 3 s. The 10 rates
    rise in equal ratios from 0.5 to 20 Hz, and the 12 densities of ripple from the broadest
    spectral shape to the finest. It tells held notes (fine and slow) from speech (fine and fast)
    and from drums (broad and fast).
    """

    spectra = (SEMITONE_SPECTRUM,)

    def extract(self, clip: Clip) -> np.ndarray:
        """Float32, shape (120,)."""
        series = blocks(clip.shared(cepstrum), _BLOCK, _BLOCK // 2).swapaxes(0, 1)
        spectra = block_spectra(series - np.einsum("tbf->tb", series)[..., None] / _BLOCK, _WINDOW)
        power = np.einsum("tbk,tbk->kt", spectra, spectra) / series.shape[1]
        return np.log1p(pooled(_rate_filters() @ power, _DENSITIES)).ravel()


@cache
def _rate_filters() -> np.ndarray:
    """(rates, bins): triangles that reach about to the next rate, and at least to the next bin."""
    hertz = np.fft.rfftfreq(_BLOCK, 1 / FRAME_RATE)
    reach = np.maximum(_RATES * np.log(_RATES[1] / _RATES[0]), hertz[1])
    weights = np.maximum(1 - np.abs(hertz - _RATES[:, None]) / reach[:, None], 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
