"""How regularly attacks recur."""

from itertools import pairwise

import numpy as np

from mirex_sim.features import Feature
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.levels import SEMITONE_SPECTRUM, attacks
from mirex_sim.features.frontend.summaries import pooled

_REGISTERS = 4
_LAG_EDGES = (4, 9, 18, 36, 72, 180)  # frames
_SILENCE = 1e-3  # so that a clip without attacks gives 0


class Pulse(Feature):
    """40 statistics of autocorrelation, at index 8 * octave + 4 * statistic + register.

    Attacks are averaged in four registers, from the lowest, and correlated with themselves, so
    that lag 0 gives 1. In each of five octaves of period, from 0.1 to 4 s, statistic 0 is the peak
    and 1 the standard deviation. Only the strength of a pulse is kept, not its tempo, which varies
    widely within a style. The design is our own.
    """

    spectra = (SEMITONE_SPECTRUM,)

    def extract(self, clip: Clip) -> np.ndarray:
        """Float32, shape (40,)."""
        onsets = pooled(clip.shared(attacks), _REGISTERS)
        padded = 1 << (len(onsets) + _LAG_EDGES[-1]).bit_length()  # so that no lag wraps around
        spectrum = np.fft.rfft(onsets - onsets.mean(axis=0), padded, axis=0)
        correlation = np.fft.irfft(np.abs(spectrum) ** 2, axis=0)
        correlation = correlation / (correlation[0] + _SILENCE)
        octaves = [correlation[short:long] for short, long in pairwise(_LAG_EDGES)]
        return np.ravel([(octave.max(axis=0), octave.std(axis=0)) for octave in octaves])
