"""The Statistical Spectrum Descriptor: 7 statistics of loudness in 24 bands."""

from functools import cache

import numpy as np

from mirex_sim._kernels import summing_kernel
from mirex_sim.features import Feature
from mirex_sim.features.frontend import algorithms
from mirex_sim.features.frontend.clip import GAIN, Clip
from mirex_sim.features.frontend.loudness import BARK_EDGES, sones
from mirex_sim.features.frontend.summaries import blocks
from mirex_sim.formats.audio import SAMPLE_RATE

_SIZE, _HOP = 512, 256
_SEGMENT_FRAMES = 511  # rp_extract's 131,072 samples
_FULL_SCALE = 0.0875 * 2**15  # 2867.2, which rp_extract multiplies the samples by


class Ssd(Feature):
    """168 statistics of loudness in sone, at index 24 * statistic + Bark band.

    The statistics are mean, variance, skewness, kurtosis (3 is not subtracted), median, minimum
    and maximum. Each is taken within segments of 5.9 s, and averaged over them.

    The feature is Lidy and Rauber's (ISMIR 2005), and the values are those of Vienna's rp_extract.
    """

    spectra = ((_SIZE, _HOP),)

    def extract(self, clip: Clip) -> np.ndarray:
        """Float32, shape (168,)."""
        loudness = sones(clip.bands(_bark_power(), _SIZE, _HOP, power=True))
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


@summing_kernel
def _statistics(segments: np.ndarray) -> np.ndarray:
    """(segments, statistic, band) from sorted (segments, band, frames)."""
    count, bands, length = segments.shape
    out = np.zeros((count, 7, bands))
    for segment in range(count):
        for band in range(bands):
            values, row = segments[segment, band], out[segment, :, band]
            mean = second = third = fourth = 0.0
            for frame in range(length):
                mean += values[frame]
            mean /= length
            for frame in range(length):
                deviation = values[frame] - mean
                second += deviation**2
                third += deviation**3
                fourth += deviation**4
            variance = second / length
            row[0], row[1] = mean, variance
            if values[-1] > values[0]:
                row[2], row[3] = third / length / variance**1.5, fourth / length / variance**2
            row[4], row[5], row[6] = values[length // 2], values[0], values[-1]
    return out
