"""A Gaussian over spectral shape, spectral contrast, harmonicness and attack."""

from functools import cache, partial

import numpy as np

from mirex_sim.features import Feature
from mirex_sim.features.frontend import algorithms, levels
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.levels import SEMITONE_SIZE, SEMITONE_SPECTRUM
from mirex_sim.features.frontend.summaries import gaussian

_SHAPE_TERMS = 16
_CONTRAST_EDGES = np.geomspace(4, 1024, 15).round()  # bins
_CONTRAST_WIDTHS = np.diff(_CONTRAST_EDGES).astype(np.float32)
_RIDGE = 0.01  # dB squared: far below any music's variance


class TimbreGaussian(Feature):
    """The covariance's lower triangle, row by row, then the mean, of 32 levels in decibels.

    Those of a frame are 16 DCT terms of the semitone levels; the contrast in 14 bands, from 43 Hz
    up in equal ratios; how far the levels stand above the five bands around them; and how far
    above the five frames. The choice follows Pohle and others (ISMIR 2009).
    """

    is_gaussian = True
    spectra = (SEMITONE_SPECTRUM,)

    def extract(self, clip: Clip) -> np.ndarray:
        """Float64, shape (560,)."""
        contrast = clip.per_frame(partial(_contrast, clip), *SEMITONE_SPECTRUM)
        shape = clip.shared(levels.cepstrum)[:, :_SHAPE_TERMS]
        harmonicness = levels.excess(clip.shared(levels.semitone_levels), 5, axis=1).mean(axis=1)
        attack = clip.shared(levels.attacks).mean(axis=1)
        return gaussian(np.column_stack([shape, contrast, harmonicness, attack]), _RIDGE)


def _contrast(clip: Clip, spectrum: np.ndarray) -> np.ndarray:
    """The level of each band's mean power less its mean level: high for tones, low for noise."""
    power = clip.transform(_contrast_bands(), spectrum, power=True) / _CONTRAST_WIDTHS
    mean_level = clip.transform(_contrast_bands(), levels.decibels(spectrum, 1)) / _CONTRAST_WIDTHS
    return levels.decibels(power, 1) / 2 - mean_level


@cache
def _contrast_bands() -> algorithms.LinearMap:
    return algorithms.band_sums(SEMITONE_SIZE, _CONTRAST_EDGES)
