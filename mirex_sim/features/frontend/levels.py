"""Band levels in decibels, (frames, bands), on the scales that several features start from."""

from functools import cache

import numpy as np

from mirex_sim.features.frontend import algorithms
from mirex_sim.features.frontend.clip import Clip
from mirex_sim.features.frontend.summaries import moving_mean
from mirex_sim.formats.audio import SAMPLE_RATE

MEL_BANDS = 36
SEMITONE_BANDS = 98
SEMITONE_SIZE = 2048
HOP = 512
FRAME_RATE = SAMPLE_RATE / HOP
SEMITONE_SPECTRUM = (SEMITONE_SIZE, HOP)

_MEL_FLOOR = 0.01


def decibels(magnitudes: np.ndarray, floor: float) -> np.ndarray:
    levels = np.maximum(magnitudes, np.float32(floor))
    np.log(levels, out=levels)  # NumPy has AVX2 code for log, but not for log10
    levels *= np.float32(20 / np.log(10))
    return levels


def mel_levels(clip: Clip, size: int) -> np.ndarray:
    return decibels(clip.bands(algorithms.mel_bands(size, MEL_BANDS), size, HOP), _MEL_FLOOR)


def mfccs(clip: Clip, size: int, count: int) -> np.ndarray:
    """Coefficient 0 is kept."""
    return clip.transform(algorithms.dct(MEL_BANDS, count), clip.shared(mel_levels, size))


def semitone_levels(clip: Clip) -> np.ndarray:
    """Bands 100 cents wide, or one bin where that is wider."""
    return decibels(clip.bands(_semitone_bands(), SEMITONE_SIZE, HOP), 1)


@cache
def _semitone_bands() -> algorithms.LinearMap:
    steps = np.arange(SEMITONE_BANDS - 5)
    starts = np.maximum(5 + steps, np.ceil(4.96296 * 2 ** (steps / 12)))
    return algorithms.band_sums(SEMITONE_SIZE, [*range(5), *starts, SEMITONE_SIZE // 2 + 1])


def bin_levels(clip: Clip) -> np.ndarray:
    """Every bin of the spectrum that the semitone bands are summed from."""
    return decibels(clip.spectrum(SEMITONE_SIZE, HOP), 1)


def cepstrum(clip: Clip) -> np.ndarray:
    """The semitone levels' DCT: broad spectral shapes first, fine ripples last."""
    transform = algorithms.dct(SEMITONE_BANDS, SEMITONE_BANDS)
    return clip.transform(transform, clip.shared(semitone_levels))


def attacks(clip: Clip) -> np.ndarray:
    """How far each semitone level stands above the five frames around it."""
    return excess(clip.shared(semitone_levels), 5, axis=0)


def excess(levels: np.ndarray, width: int, axis: int) -> np.ndarray:
    """How far each value stands above the mean of the `width` around it; 0 where it does not."""
    return np.maximum(levels - moving_mean(levels, width, axis), 0)
