"""The log-mel bands that musicnn, and Essentia's other models, take."""

from functools import cache

import numpy as np

from mirex_sim.features.frontend import algorithms
from mirex_sim.features.frontend.algorithms import LinearMap
from mirex_sim.features.frontend.clip import GAIN, Clip

SAMPLE_RATE = 16_000
FRAME_SIZE, HOP, BANDS = 512, 256, 96

_COMPRESSION = 10_000
# A clip's spectrum has the gain in it, and a window that sums to 2. These bands' window is the
# plain Hann one, which sums to (size - 1) / 2.
_POWER_FACTOR = ((FRAME_SIZE - 1) / 4 / GAIN) ** 2


def log_mel(clip: Clip) -> np.ndarray:
    """(frames, 96) of a clip at 16,000 Hz, each as Essentia's `TensorflowInputMusiCNN` gives."""
    power = clip.bands(_filterbank(), FRAME_SIZE, HOP, power=True)
    return np.log10(1 + np.float32(_COMPRESSION * _POWER_FACTOR) * power)


@cache
def _filterbank() -> LinearMap:
    bins = FRAME_SIZE // 2 + 1
    algorithm = algorithms.configure(
        "MelBands",
        inputSize=bins,
        sampleRate=float(SAMPLE_RATE),
        numberBands=BANDS,
        highFrequencyBound=SAMPLE_RATE / 2,
        warpingFormula="slaneyMel",
        weighting="linear",
        normalize="unit_tri",
        type="magnitude",  # the same weights as "power", without squaring what `bands` has squared
    )
    return LinearMap(algorithm, bins)
