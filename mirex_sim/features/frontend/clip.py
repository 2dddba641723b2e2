"""A clip's samples, with what several features need of them computed once."""

import math
from collections.abc import Callable, Collection
from functools import cache, cached_property
from typing import Any, Self, TypeVar

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from mirex_sim.features.frontend import algorithms, fourier
from mirex_sim.features.frontend.algorithms import LinearMap
from mirex_sim.formats.audio import SAMPLE_RATE

T = TypeVar("T")

# Full scale counts as 96 dB, so that 0 dB is about the smallest step of 16-bit audio.
GAIN = 10 ** (96 / 20)

# Even, since frames are transformed in twos, and other partners would round differently.
_STRETCH_FRAMES = 128
# Samples on either side of a stretch, for the resampler's filter to settle.
_RESAMPLING_MARGIN = 512


class Clip:
    """A track's excerpt, as a feature gets it. Each of Essentia's matrices serves all frames.

    Frames start at sample 0, and an incomplete last one is dropped.

    Attributes:
        rate: The sample rate in Hz.
        length: The number of samples.
    """

    def __init__(
        self,
        samples: np.ndarray,
        rate: int = SAMPLE_RATE,
        *,
        source_rate: int | None = None,
        shared_spectra: Collection[tuple[int, int]] = (),
    ) -> None:
        """Samples that come at a `source_rate` are scaled and resampled only as they are needed.

        `shared_spectra` has the (size, hop) of those that are kept whole, for several features.
        """
        self.rate, self._source, self._source_rate = rate, samples, source_rate
        self.length = len(samples) * rate // (source_rate or rate)
        self._shared_spectra = shared_spectra
        self._results: dict[tuple[Any, ...], Any] = {}

    @cached_property
    def samples(self) -> np.ndarray:
        """Mono float32, shape (length,), with a peak of about 1. Callers must not change them."""
        return self._samples(0, self.length)

    def stretch(self, start: int, count: int) -> Self:
        """A clip of `count` samples from `start`, or to the end. The rest is not resampled."""
        if start < 0 or count < 0:
            raise ValueError(f"a stretch needs a start and a count from 0 up, not {start}, {count}")
        return type(self)(self._samples(start, min(start + count, self.length)), self.rate)

    def shared(self, step: Callable[..., T], *arguments: Any) -> T:
        """`step(clip, *arguments)`, computed at most once. Callers must not change the result."""
        key = (step, *arguments)
        if key not in self._results:
            self._results[key] = step(self, *arguments)
        return self._results[key]

    def spectrum(self, size: int, hop: int) -> np.ndarray:
        """Magnitudes, (frames, size // 2 + 1), of Hann-windowed frames of `size` samples.

        A full-scale sine has magnitude GAIN. Callers must not change the result.
        """
        return self.shared(Clip._whole_spectrum, size, hop)

    def bands(self, bank: LinearMap, size: int, hop: int, *, power: bool = False) -> np.ndarray:
        """A filterbank's output, (frames, bands), for the spectrum or its square."""
        # Adjacent frames are every other half-overlapping one.
        step = 2 if hop == size and size % 2 == 0 else 1
        hop //= step
        is_held = (Clip._whole_spectrum, size, hop) in self._results
        if is_held or (size, hop) in self._shared_spectra or self.length < size:
            return self.transform(bank, self.spectrum(size, hop), step=step, power=power)
        # A stretch of spectrum at a time stays in the processor's cache.
        starts = range(0, self.length - size + 1, _STRETCH_FRAMES * hop)
        stretches = (self.samples[start:][: (_STRETCH_FRAMES - 1) * hop + size] for start in starts)
        spectra = (self._spectrum(stretch, size, hop) for stretch in stretches)
        return np.vstack([self.transform(bank, x, step=step, power=power) for x in spectra])

    def transform(
        self, linear: LinearMap, frames: np.ndarray, *, step: int = 1, power: bool = False
    ) -> np.ndarray:
        return linear.filterbank.apply(frames, step=step, power=power)

    def _samples(self, start: int, stop: int) -> np.ndarray:
        if self._source_rate is None:
            return self._source[start:stop]
        # Both rates have a sample at each multiple of these, so a stretch keeps the whole's phase.
        common = math.gcd(self._source_rate, self.rate)
        down, up = self._source_rate // common, self.rate // common
        first = max(start - _RESAMPLING_MARGIN, 0) // up
        last = (stop + _RESAMPLING_MARGIN) // up + 1
        samples = np.divide(self._source[first * down : last * down], self._peak, dtype=np.float32)
        if down != up:
            samples = soxr.resample(samples, self._source_rate, self.rate)
        return samples[start - first * up : stop - first * up]

    @cached_property
    def _peak(self) -> float:
        return max(float(self._source.max()), -float(self._source.min())) or 1.0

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
