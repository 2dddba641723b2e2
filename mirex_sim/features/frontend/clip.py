"""A clip's samples, with what several features need of them computed once."""

import math
from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property, partial
from numbers import Integral
from typing import Any, Self, TypeVar

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from mirex_sim._kernels.panels import contiguous
from mirex_sim.features.frontend import algorithms, fourier
from mirex_sim.features.frontend.algorithms import LinearMap
from mirex_sim.formats.audio import SAMPLE_RATE
from mirex_sim.plugins.method import read_only

T = TypeVar("T")

# Full scale counts as 96 dB, so that 0 dB is about the smallest step of 16-bit audio.
GAIN = 10 ** (96 / 20)

# Three minutes at 22,050 Hz. Transforming such frames takes half a gigabyte.
_MAX_FRAME_SIZE = 2**22
# Samples on either side of a stretch, for the resampler's filter to settle.
_RESAMPLING_MARGIN = 512


class Clip:
    """A track's excerpt, as a feature gets it. Each of Essentia's matrices serves all frames.

    Frames start at sample 0, and an incomplete last one is dropped. A frame longer than the whole
    clip is filled up with silence.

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

    @property
    def samples(self) -> np.ndarray:
        """Mono float32, shape (length,), with a peak of about 1. They are read-only."""
        return read_only(self._all_samples)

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

        A full-scale sine has magnitude GAIN. The result is read-only.

        >>> Clip(np.zeros(22_050, np.float32)).spectrum(400, 160).shape
        (136, 201)
        """
        return read_only(self.shared(Clip._whole_spectrum, size, hop))

    def per_frame(
        self, summary: Callable[[np.ndarray], np.ndarray], size: int, hop: int
    ) -> np.ndarray:
        """`summary(self.spectrum(size, hop))`, for a function that treats each frame by itself.

        It is faster, since it gives `summary` a stretch at a time, which stays in the cache.
        """
        is_kept = (size, hop) in self._shared_spectra
        parts = self.shared(Clip._kept, size, hop) if is_kept else self._stretches(size, hop)
        return np.concatenate([summary(part) for part in parts])

    def bands(self, bank: LinearMap, size: int, hop: int, *, power: bool = False) -> np.ndarray:
        """A filterbank's output, (frames, bands), for the spectrum or its square."""
        # The frames are every other one of a spectrum with half the hop.
        step = 2 if (size, hop / 2) in self._shared_spectra else 1
        summary = partial(self.transform, bank, step=step, power=power)
        return self.per_frame(summary, size, hop // step)

    def transform(
        self, linear: LinearMap, frames: np.ndarray, *, step: int = 1, power: bool = False
    ) -> np.ndarray:
        """A linear algorithm's output for every `step`th of `frames`, or for their squares."""
        return linear.filterbank.apply(frames, power=power)[::step]

    @cached_property
    def _all_samples(self) -> np.ndarray:
        # Writable, since a kernel would have to be given a copy of what is not.
        return self._samples(0, self.length)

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
        return contiguous(self.per_frame(lambda stretch: stretch, size, hop))

    def _kept(self, size: int, hop: int) -> list[np.ndarray]:
        return list(self._stretches(size, hop))

    def _stretches(self, size: int, hop: int) -> Iterable[np.ndarray]:
        if not all(isinstance(number, Integral) and number >= 1 for number in (size, hop)):
            raise ValueError(f"size and hop must be whole numbers from 1 up, not {size} and {hop}")
        if size > _MAX_FRAME_SIZE:
            raise ValueError(f"a frame may have {_MAX_FRAME_SIZE:,} samples, not {size:,}")
        samples = self._all_samples
        if len(samples) < size:
            samples = np.pad(samples, (0, size - len(samples)))
        return self._spectra(samples, int(size), int(hop))

    def _spectra(self, samples: np.ndarray, size: int, hop: int) -> Iterable[np.ndarray]:
        return fourier.stretches(samples, _scaled_window(size), hop)


class FramewiseClip(Clip):
    """The framewise engine: the same algorithms, called by Essentia on one frame at a time."""

    def transform(
        self, linear: LinearMap, frames: np.ndarray, *, step: int = 1, power: bool = False
    ) -> np.ndarray:
        """Essentia's own output for each frame."""
        return np.array([linear.algorithm(row * row if power else row) for row in frames[::step]])

    def _spectra(self, samples: np.ndarray, size: int, hop: int) -> Iterable[np.ndarray]:
        window, magnitudes = algorithms.hann(size), algorithms.magnitudes(size)
        frames = sliding_window_view(samples * np.float32(GAIN), size)[::hop]
        return [np.array([magnitudes(window(frame)) for frame in frames])]


@cache
def _scaled_window(size: int) -> np.ndarray:
    return algorithms.hann(size)(np.full(size, GAIN))


ENGINES = {"batched": Clip, "framewise": FramewiseClip}
