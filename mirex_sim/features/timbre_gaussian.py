"""A Gaussian over spectral shape, spectral contrast, harmonicness and attack, after Pohle 2009."""

from functools import cache

import numpy as np

from mirex_sim.features import Feature
from mirex_sim.features.frontend import algorithms, levels
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.levels import SEMITONE_SIZE, SEMITONE_SPECTRUM
from mirex_sim.features.frontend.summaries import gaussian

_SHAPE_TERMS = 16
_CONTRAST_EDGES = np.geomspace(4, 1024, 15).round()
_RIDGE = 0.01


class TimbreGaussian(Feature):
    is_gaussian = True
    spectra = (SEMITONE_SPECTRUM,)

    def extract(self, clip: Clip) -> np.ndarray:
        contrast = _contrast(clip)  # first, so that the others reuse its spectrum
        shape = clip.shared(levels.cepstrum)[:, :_SHAPE_TERMS]
        harmonicness = levels.excess(clip.shared(levels.semitone_levels), 5, axis=1).mean(axis=1)
        attack = clip.shared(levels.attacks).mean(axis=1)
        return gaussian(np.column_stack([shape, contrast, harmonicness, attack]), _RIDGE)


def _contrast(clip: Clip) -> np.ndarray:
    """The level of each band's mean power less its mean level: high for tones, low for noise."""
    widths = np.diff(_CONTRAST_EDGES).astype(np.float32)
    power = (
        clip.transform(_contrast_bands(), clip.spectrum(*SEMITONE_SPECTRUM), power=True) / widths
    )
    mean_level = clip.transform(_contrast_bands(), clip.shared(levels.bin_levels)) / widths
    return levels.decibels(power, 1) / 2 - mean_level


@cache
def _contrast_bands() -> algorithms.LinearMap:
    return algorithms.band_sums(SEMITONE_SIZE, _CONTRAST_EDGES)
