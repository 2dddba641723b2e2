"""The Statistical Spectrum Descriptor (Lidy and Rauber): 7 statistics of loudness in 24 bands."""

from functools import cache

import numpy as np

from mirex_sim._kernels import kernel
from mirex_sim.features import Feature
from mirex_sim.features.frontend import algorithms
from mirex_sim.features.frontend.clip import GAIN, Clip
from mirex_sim.features.frontend.loudness import BARK_EDGES, sones
from mirex_sim.features.frontend.summaries import blocks
from mirex_sim.formats.audio import SAMPLE_RATE

_SIZE = 512
_SEGMENT_FRAMES = 511  # 131,072 samples
_FULL_SCALE = 2867.2


class Ssd(Feature):
    spectra = ((512, 256),)

    def extract(self, clip: Clip) -> np.ndarray:
        loudness = sones(clip.bands(_bark_power(), _SIZE, _SIZE // 2, power=True))
        segments = np.array(blocks(loudness.T, _SEGMENT_FRAMES, _SEGMENT_FRAMES + 1), order="C")
        segments.sort()
        return _statistics(segments).mean(axis=0).ravel().astype(np.float32)


@cache
def _bark_power() -> algorithms.LinearMap:
    """From the squared spectrum to power in each Bark band below the Nyquist frequency."""
    bins = _SIZE // 2 + 1
    first_bins = np.unique(np.minimum(np.ceil(BARK_EDGES * _SIZE / SAMPLE_RATE), bins))
    sums = algorithms.band_sums(_SIZE, first_bins).algorithm
    window = algorithms.hann(_SIZE)(np.ones(_SIZE))
    density = np.full(bins, (_FULL_SCALE / GAIN) ** 2 / (np.pi * np.sum(window**2)))
    density[0] /= 2
    return algorithms.LinearMap(lambda power: sums(power * density), bins)


@kernel
def _statistics(segments: np.ndarray) -> np.ndarray:
    """(segments, statistic, band) from sorted (segments, band, frames)."""
    count, bands, length = segments.shape
    out = np.zeros((count, 7, bands))
    for segment in range(count):
        for band in range(bands):
            values, row = segments[segment, band], out[segment, :, band]
            mean = second = third = fourth = 0.0
            for value in values:
                mean += value
            mean /= length
            for value in values:
                deviation = value - mean
                second += deviation**2
                third += deviation**3
                fourth += deviation**4
            variance = second / length
            row[0], row[1] = mean, variance
            if values[-1] > values[0]:
                row[2], row[3] = third / length / variance**1.5, fourth / length / variance**2
            row[4], row[5], row[6] = values[length // 2], values[0], values[-1]
    return out
