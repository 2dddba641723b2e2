"""Band levels in decibels, (frames, bands), on the scales that several features start from."""

from functools import cache

import numpy as np

from mirex_sim._kernels.panels import contiguous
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

_MEL_FLOOR = 0.01  # -40 dB, far under the quietest sound of 16-bit audio
# The cent scale starts at this bin, 53.4 Hz. Bins under the fifth are each a band.
_LOWEST_SEMITONE_BIN = 4.96296
_SINGLE_BINS = 5


def decibels(magnitudes: np.ndarray, floor: float) -> np.ndarray:
    """20 log10 of the magnitudes, or of `floor` where that is greater."""
    levels = _floored(magnitudes, floor)
    np.log(levels, out=levels)  # NumPy has AVX2 code for log, but not for log10
    levels *= np.float32(20 / np.log(10))
    return levels


def _floored(values: np.ndarray, floor: float) -> np.ndarray:
    return values.clip(np.float32(floor), np.float32(np.inf))  # thrice as fast as np.maximum


def mel_levels(clip: Clip, size: int) -> np.ndarray:
    """36 mel bands of the magnitudes of frames of `size` samples, HOP apart."""
    return decibels(clip.bands(algorithms.mel_bands(size, MEL_BANDS), size, HOP), _MEL_FLOOR)


def mfccs(clip: Clip, size: int, count: int) -> np.ndarray:
    """The first `count` terms of the mel levels' DCT. Coefficient 0 is kept."""
    return clip.transform(algorithms.dct(MEL_BANDS, count), clip.shared(mel_levels, size))


def semitone_levels(clip: Clip) -> np.ndarray:
    """Bands 100 cents wide, or one bin where that is wider."""
    return decibels(clip.bands(_semitone_bands(), SEMITONE_SIZE, HOP), 1)


@cache
def _semitone_bands() -> algorithms.LinearMap:
    steps = np.arange(SEMITONE_BANDS - _SINGLE_BINS)
    starts = np.maximum(_SINGLE_BINS + steps, np.ceil(_LOWEST_SEMITONE_BIN * 2 ** (steps / 12)))
    first_bins = [*range(_SINGLE_BINS), *starts, SEMITONE_SIZE // 2 + 1]
    return algorithms.band_sums(SEMITONE_SIZE, first_bins)


def cepstrum(clip: Clip) -> np.ndarray:
    """The semitone levels' DCT: broad spectral shapes first, fine ripples last."""
    transform = algorithms.dct(SEMITONE_BANDS, SEMITONE_BANDS)
    return clip.transform(transform, clip.shared(semitone_levels))


def attacks(clip: Clip) -> np.ndarray:
    """How far each semitone level stands above the five frames around it."""
    return excess(contiguous(clip.shared(semitone_levels)), 5, axis=0)


def excess(levels: np.ndarray, width: int, axis: int) -> np.ndarray:
    """How far each value stands above the mean of the `width` around it; 0 where it does not."""
    return _floored(levels - moving_mean(levels, width, axis), 0)
