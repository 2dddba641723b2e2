"""Which intervals sound together and how fast the harmony moves, whatever the key."""

from functools import cache

import numpy as np

from mirex_sim.features import Feature
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.filterbank import Filterbank
from mirex_sim.features.frontend.levels import SEMITONE_SIZE, SEMITONE_SPECTRUM, decibels, excess
from mirex_sim.features.frontend.summaries import at_least, moving_mean
from mirex_sim.formats.audio import SAMPLE_RATE

_BINS = 400  # to 4.3 kHz
_PEAK_WIDTH = 15  # bins
_SPANS = (1, 8, 43, 172)  # frames: an instant, a note, a second, a phrase
_LAGS = (1, 4, 16, 64)  # frames
_SILENCE = 1e-3  # so that a frame without peaks gives 0


class Tonality(Feature):
    """28 numbers without a unit, from a chroma whose 12 shares add up to 1. The design is our own.

    At index 6 * span + term - 1 is the mean magnitude of DFT term 1 to 6 of the chroma, smoothed
    over 1, 8, 43 or 172 frames. The last four are the mean L1 change of the chroma over 1, 4, 16
    and 64 frames.
    """

    spectra = (SEMITONE_SPECTRUM,)

    def extract(self, clip: Clip) -> np.ndarray:
        """Float32, shape (28,)."""
        chroma = at_least(clip.per_frame(_chroma, *SEMITONE_SPECTRUM), _LAGS[-1] + 1)
        chroma = chroma / (chroma.sum(axis=1, keepdims=True) + _SILENCE)
        # Transposing rotates the chroma, which leaves the magnitudes of its DFT as they are.
        terms = np.ascontiguousarray(np.fft.rfft(chroma)[:, 1:]).view(np.float32)
        smoothed = (moving_mean(terms, span).view(np.complex64) for span in _SPANS)
        intervals = [np.einsum("ft->t", np.abs(means)) / len(means) for means in smoothed]
        changes = [np.abs(chroma[lag:] - chroma[:-lag]).sum(axis=1).mean() for lag in _LAGS]
        return np.concatenate([*intervals, changes])


def _chroma(spectrum: np.ndarray) -> np.ndarray:
    """(frames, 12): the squared heights of the peaks, in decibels, summed by pitch class."""
    peaks = excess(decibels(spectrum[:, :_BINS], 1), _PEAK_WIDTH, axis=1)
    return _pitch_classes().apply(peaks, power=True)


@cache
def _pitch_classes() -> Filterbank:
    """(bins, 12): the nearest pitch class of each bin from 100 Hz to 4 kHz."""
    hertz = np.arange(_BINS) * SAMPLE_RATE / SEMITONE_SIZE
    classes = np.round(12 * np.log2(np.maximum(hertz, 1) / 440)).astype(int) % 12
    return Filterbank(np.eye(12)[classes] * ((hertz > 100) & (hertz < 4000))[:, None])
