"""A clip's samples, with what several features need of them computed once."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mirex_sim.features.frontend import algorithms, fourier
from mirex_sim.features.frontend.algorithms import LinearMap

T = TypeVar("T")

# Full scale counts as 96 dB, so that 0 dB is about the smallest step of 16-bit audio.
GAIN = 10 ** (96 / 20)

# Even, since frames are transformed in twos, and other partners would round differently.
_STRETCH_FRAMES = 128


class Clip:
    """The batched engine: each of Essentia's matrices serves all frames at once.

    Frames start at sample 0, and an incomplete last one is dropped.
    """

    def __init__(self, samples: np.ndarray) -> None:
        self.samples = samples
        self._results: dict[tuple[Any, ...], Any] = {}

    def shared(self, step: Callable[..., T], *arguments: Any) -> T:
        """`step(clip, *arguments)`, computed at most once. Callers must not change the result."""
        key = (step, *arguments)
        if key not in self._results:
            self._results[key] = step(self, *arguments)
        return self._results[key]

    def spectrum(self, size: int, hop: int) -> np.ndarray:
        """Magnitudes, (frames, bins), of the Hann-windowed frames times GAIN."""
        return self.shared(Clip._whole_spectrum, size, hop)

    def bands(self, bank: LinearMap, size: int, hop: int, *, power: bool = False) -> np.ndarray:
        """A filterbank's output, (frames, bands), for the spectrum or its square."""
        step = 2 if hop == size else 1  # adjacent frames are every other half-overlapping one
        return self.transform(bank, self.spectrum(size, hop // step), step=step, power=power)

    def streamed_bands(self, bank: LinearMap, size: int, hop: int) -> np.ndarray:
        """`bands` from a stretch of spectrum at a time, which stays in the processor's cache.

        It is for a spectrum that few features share. If one has asked for it whole, that is used.
        """
        if (Clip._whole_spectrum, size, hop) in self._results:
            return self.transform(bank, self.spectrum(size, hop))
        starts = range(0, len(self.samples) - size + 1, _STRETCH_FRAMES * hop)
        stretches = (self.samples[start:][: (_STRETCH_FRAMES - 1) * hop + size] for start in starts)
        return np.vstack([self.transform(bank, self._spectrum(x, size, hop)) for x in stretches])

    def transform(
        self, linear: LinearMap, frames: np.ndarray, *, step: int = 1, power: bool = False
    ) -> np.ndarray:
        return linear.filterbank.apply(frames, step=step, power=power)

    def _whole_spectrum(self, size: int, hop: int) -> np.ndarray:
        return self._spectrum(self.samples, size, hop)

    def _spectrum(self, samples: np.ndarray, size: int, hop: int) -> np.ndarray:
        return fourier.spectrogram(samples, _scaled_window(size), hop)


class FramewiseClip(Clip):
    """The framewise engine: the same algorithms, called by Essentia on one frame at a time."""

    def transform(
        self, linear: LinearMap, frames: np.ndarray, *, step: int = 1, power: bool = False
    ) -> np.ndarray:
        return np.array([linear.algorithm(row * row if power else row) for row in frames[::step]])

    def _spectrum(self, samples: np.ndarray, size: int, hop: int) -> np.ndarray:
        window, magnitudes = algorithms.hann(size), algorithms.magnitudes(size)
        frames = sliding_window_view(samples * np.float32(GAIN), size)[::hop]
        return np.array([magnitudes(window(frame)) for frame in frames])


@cache
def _scaled_window(size: int) -> np.ndarray:
    return algorithms.hann(size)(np.full(size, GAIN))


ENGINES = {"batched": Clip, "framewise": FramewiseClip}
