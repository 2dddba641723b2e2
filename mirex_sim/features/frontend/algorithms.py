"""Essentia's configured algorithms: the one definition of each window, filterbank and transform."""

from collections.abc import Callable, Iterable
from functools import cache, cached_property
from importlib import metadata
from typing import Any

import numpy as np

from mirex_sim.features.frontend.filterbank import Filterbank
from mirex_sim.formats.audio import SAMPLE_RATE

Algorithm = Callable[[np.ndarray], np.ndarray]

_DISTRIBUTIONS = ("essentia", "essentia-tensorflow")


@cache
def essentia_version() -> str | None:
    """The version of the distribution that provides Essentia, or None if none is installed."""
    found = (x for name in _DISTRIBUTIONS for x in metadata.distributions(name=name))
    return next((distribution.version for distribution in found), None)


def configure(name: str, **parameters: Any) -> Algorithm:
    """One of Essentia's standard algorithms, as a function of one float32 array.

    Each parameter must have the type that Essentia declares: 22050.0, not 22050, for a real one.
    """
    # The only use of Essentia's private interface. `essentia.standard` wraps this same class, but
    # first builds all its other algorithms, which takes as long as analysing 150 clips.
    from essentia import _essentia

    algorithm = _essentia.Algorithm(name)
    algorithm.__configure__(**parameters)
    return lambda values: algorithm.__compute__(np.ascontiguousarray(values, np.float32))


class LinearMap:
    """An algorithm that is linear, so that its answers to unit vectors are its matrix."""

    def __init__(self, algorithm: Algorithm, size: int) -> None:
        self.algorithm = algorithm
        self.size = size

    @cached_property
    def filterbank(self) -> Filterbank:
        """Its matrix, which serves many frames at once."""
        units = (np.eye(1, self.size, place, np.float32)[0] for place in range(self.size))
        return Filterbank(np.array([self.algorithm(unit) for unit in units]))


@cache
def hann(size: int) -> Algorithm:
    """Symmetric, and scaled so that a full-scale sine has magnitude 1."""
    if size == 1:  # too short for Essentia
        return lambda values: 2 * values
    return configure("Windowing", type="hann", size=size, zeroPhase=False)


@cache
def magnitudes(size: int) -> Algorithm:
    """From a frame to the size // 2 + 1 magnitudes of its DFT."""
    if size % 2:  # Essentia takes even sizes only, and zeros put a new bin between each two
        return lambda values: magnitudes(2 * size)(np.pad(values, (0, size)))[::2]
    return configure("Spectrum", size=size)


@cache
def mel_bands(size: int, count: int) -> LinearMap:
    """`count` triangular filters of unit area on the mel scale, from 20 Hz to the highest bin."""
    bins = size // 2 + 1
    algorithm = configure(
        "MelBands",
        inputSize=bins,
        sampleRate=float(SAMPLE_RATE),
        numberBands=count,
        lowFrequencyBound=20.0,
        highFrequencyBound=SAMPLE_RATE / 2,
        weighting="linear",
        normalize="unit_tri",
        type="magnitude",
    )
    return LinearMap(algorithm, bins)


def band_sums(size: int, first_bins: Iterable[int]) -> LinearMap:
    """Sums of adjacent bins. The last of `first_bins` is the first that belongs to no band."""
    edges = np.fromiter(first_bins, np.float32) * np.float32(SAMPLE_RATE / size)
    energies = configure("FrequencyBands", frequencyBands=edges, sampleRate=float(SAMPLE_RATE))
    # FrequencyBands squares its input.
    return LinearMap(lambda values: energies(np.sqrt(values)), size // 2 + 1)


@cache
def dct(size: int, count: int) -> LinearMap:
    """The first `count` terms of the orthonormal DCT-II of `size` values."""
    return LinearMap(configure("DCT", inputSize=size, outputSize=count), size)
