"""Which intervals sound together and how fast the harmony moves, whatever the key."""

from functools import cache

import numpy as np

from mirex_sim.features import Feature
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.levels import SEMITONE_SIZE, SEMITONE_SPECTRUM, bin_levels, excess
from mirex_sim.features.frontend.summaries import at_least, moving_mean
from mirex_sim.formats.audio import SAMPLE_RATE

_BINS = 400  # to 4.3 kHz
_PEAK_WIDTH = 15  # bins
_SPANS = (1, 8, 43, 172)  # frames: an instant, a note, a second, a phrase
_LAGS = (1, 4, 16, 64)


class Tonality(Feature):
    spectra = (SEMITONE_SPECTRUM,)

    def extract(self, clip: Clip) -> np.ndarray:
        peaks = excess(clip.shared(bin_levels)[:, :_BINS], _PEAK_WIDTH, axis=1)
        chroma = at_least(peaks**2 @ _pitch_classes(), _LAGS[-1] + 1)
        chroma = chroma / (chroma.sum(axis=1, keepdims=True) + 1e-3)
        # Transposing rotates the chroma, which leaves the magnitudes of its DFT as they are.
        intervals = [
            np.abs(np.fft.rfft(moving_mean(chroma, span)))[:, 1:].mean(axis=0) for span in _SPANS
        ]
        changes = [np.abs(chroma[lag:] - chroma[:-lag]).sum(axis=1).mean() for lag in _LAGS]
        return np.concatenate([*intervals, changes])


@cache
def _pitch_classes() -> np.ndarray:
    """(bins, 12): the nearest pitch class of each bin from 100 Hz to 4 kHz."""
    hertz = np.arange(_BINS) * SAMPLE_RATE / SEMITONE_SIZE
    classes = np.round(12 * np.log2(np.maximum(hertz, 1) / 440)).astype(int) % 12
    return np.eye(12, dtype=np.float32)[classes] * ((hertz > 100) & (hertz < 4000))[:, None]
