"""Magnitude spectra of all of a clip's frames.

FFTW's complex transform is more than twice as fast as its real one, so frames go through it in
twos, one as the real part and one as the imaginary, and are separated afterwards.
"""

from functools import cache
from typing import Any

import numpy as np

from mirex_sim._kernels import inlined, kernel
from mirex_sim._kernels.lanes import WIDTH, Lanes, fill, load, multiply_add, pick, sqrt, store

# Complex values in a batch: its input and output stay in the level 2 cache.
_BATCH_VALUES = 16_384
_LAST_REAL, _LAST_IMAGINARY = 2 * WIDTH - 2, 2 * WIDTH - 1


def spectrogram(samples: np.ndarray, window: np.ndarray, hop: int) -> np.ndarray:
    """(frames, bins) of float32 magnitudes."""
    size = len(window)
    count = (len(samples) - size) // hop + 1
    plan = batch_plan(size)
    signals, spectra = plan.input_array.view(np.float32), plan.output_array.view(np.float32)
    out = np.empty((count + count % 2, size // 2 + 1), np.float32)
    for first in range(0, count, 2 * len(signals)):
        _pair_frames(samples, window, hop, first, count, signals)
        plan.execute()
        _separate(spectra, out[first : first + 2 * len(signals)])
    return out[:count]


@cache
def batch_plan(size: int) -> Any:
    import pyfftw  # half a second, which a process that analyses nothing is spared

    signals, spectra = pyfftw.zeros_aligned((2, _BATCH_VALUES // size, size), np.complex64)
    # A measured plan would differ from process to process, and so would its rounding.
    return pyfftw.FFTW(signals, spectra, flags=["FFTW_ESTIMATE"])


@kernel
def _pair_frames(
    samples: np.ndarray, window: np.ndarray, hop: int, first: int, count: int, signals: np.ndarray
) -> None:
    for pair in range(len(signals)):
        real = samples[min(first + 2 * pair, count - 1) * hop :]
        imaginary = samples[min(first + 2 * pair + 1, count - 1) * hop :]
        signal = signals[pair]
        for i in range(len(window)):
            signal[2 * i] = real[i] * window[i]
            signal[2 * i + 1] = imaginary[i] * window[i]


@kernel
def _separate(spectra: np.ndarray, out: np.ndarray) -> None:
    """With Z the pair's spectrum, the frames' are (Z[k] +- conj Z[size - k]) / 2."""
    end, half = spectra.shape[1], fill(np.float32(0.5))
    for pair in range(len(out) // 2):
        out[2 * pair, 0], out[2 * pair + 1, 0] = abs(spectra[pair, 0]), abs(spectra[pair, 1])
        for k in range(1, out.shape[1], WIDTH):
            low, high = load(spectra, (pair, 2 * k)), load(spectra, (pair, 2 * k + WIDTH))
            a, b = pick(low, high, 0, 2), pick(low, high, 1, 2)
            mirror = end - 2 * (k + WIDTH - 1)
            low, high = load(spectra, (pair, mirror)), load(spectra, (pair, mirror + WIDTH))
            c, d = pick(low, high, _LAST_REAL, -2), pick(low, high, _LAST_IMAGINARY, -2)
            store(out, (2 * pair, k), half * _modulus(a + c, b - d))
            store(out, (2 * pair + 1, k), half * _modulus(a - c, b + d))


@inlined
def _modulus(real: Lanes, imaginary: Lanes) -> Lanes:
    return sqrt(multiply_add(real, real, imaginary * imaginary))
