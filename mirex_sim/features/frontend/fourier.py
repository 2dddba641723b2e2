"""Magnitude spectra of a clip's frames, a stretch at a time, which stays in the processor's cache.

Libraries vectorise within one transform. Here each lane holds a whole frame, so nothing is
shuffled, and the spectra come out bin by bin, as the filterbanks want them. With AVX-512 that is
twice as fast as FFTW, which would be half of a clip's cost; with AVX2 the two are level.
`benchmarks/kernels.py` compares it with SciPy. Sizes that are no power of two go to NumPy.
"""

from collections.abc import Iterator
from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mirex_sim._kernels import inlined, kernel
from mirex_sim._kernels.lanes import WIDTH, Lanes, fill, load, multiply_add, sqrt, store, transpose
from mirex_sim._kernels.panels import aligned_empty, contiguous

Complex: TypeAlias = tuple[Lanes, Lanes]

_STRETCH_SAMPLES = 2**18  # in all its frames: 512 KB of magnitudes
_LEVEL_1_SPAN = 256  # complex lanes that fit in the level 1 cache


def stretches(samples: np.ndarray, window: np.ndarray, hop: int) -> Iterator[np.ndarray]:
    """Float32 magnitudes, (frames, size // 2 + 1), of frames of the window's size, `hop` apart.

    Each stretch but the last has an even number of frames.
    """
    samples, window = contiguous(samples), contiguous(window)
    if not (samples.ndim == window.ndim == 1 <= len(window) <= len(samples) and hop >= 1):
        raise ValueError(f"cannot cut {samples.shape} samples into {window.shape} every {hop}")
    size, hop = len(window), min(hop, len(samples))
    count, most = (len(samples) - size) // hop + 1, WIDTH * (_STRETCH_SAMPLES // WIDTH // size or 1)
    work = aligned_empty((size // 2, 2, WIDTH), np.float32)
    for first in range(0, count, most):
        frames = min(most, count - first)
        part = samples[first * hop :][: (frames - 1) * hop + size]
        if size < WIDTH or size.bit_count() > 1:
            yield np.abs(np.fft.rfft(sliding_window_view(part, size)[::hop] * window))
        else:
            out = aligned_empty((size // 2 + 1, frames + -frames % WIDTH), np.float32)
            _magnitudes(part, window, hop, *_tables(size), work, out)
            yield out.T[:frames]


def block_spectra(blocks: np.ndarray, window: np.ndarray) -> np.ndarray:
    """The magnitudes of the DFT along the last axis, which is as long as the window."""
    parts = stretches(blocks.ravel(), window, len(window))
    return np.concatenate(list(parts)).reshape(*blocks.shape[:-1], -1)


@cache
def _tables(size: int) -> tuple[np.ndarray, np.ndarray]:
    """Cosine and sine of 2 pi k / size, and where `_transform` leaves Z[k]: k's bits reversed."""
    angles, bits = 2 * np.pi * np.arange(size) / size, size.bit_length() - 2
    places = np.arange(size // 2).reshape([2] * bits).T.ravel()
    return np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32), np.r_[places, 0]


@kernel
def _magnitudes(
    samples: np.ndarray,
    window: np.ndarray,
    hop: int,
    turns: np.ndarray,
    places: np.ndarray,
    z: np.ndarray,
    out: np.ndarray,
) -> None:
    """A real frame x is transformed as the complex z[n] = x[2n] + i x[2n + 1], of half its size."""
    squares, half, last = z.reshape(-1, WIDTH, WIDTH), len(z), len(samples) - len(window)
    for first in range(0, out.shape[1], WIDTH):
        for square in range(len(squares)):
            weights = load(window, (square * WIDTH,)) * fill(np.float32(0.5))
            for lane in range(WIDTH):
                start = min((first + lane) * hop, last) + square * WIDTH
                store(squares, (square, lane), weights * load(samples, (start,)))
            transpose(squares[square])
        _transform(z, turns)
        for k in range(half // 2 + 1):
            # The even and the odd samples' spectra, from Z[k] and the conjugate of Z[half - k].
            (a, b), (c, d) = _get(z, places[k]), _get(z, places[half - k])
            low, high = _sum_and_difference((a + c, b - d), _turned((b + d, c - a), turns, k))
            store(out, (k, first), _modulus(low))
            store(out, (half - k, first), _modulus(high))


@inlined
def _transform(z: np.ndarray, turns: np.ndarray) -> None:
    """The DFT in place, by decimation in frequency. A part is finished once it fits the cache."""
    part = len(z)
    while part > _LEVEL_1_SPAN:
        _quarter(z, 0, len(z), part, turns)
        part //= 4
    for start in range(0, len(z), part):
        span = part
        while span >= 4:
            _quarter(z, start, start + part, span, turns)
            span //= 4
        if span == 2:
            for n in range(start, start + part, 2):
                total, difference = _sum_and_difference(_get(z, n), _get(z, n + 1))
                _put(z, n, total)
                _put(z, n + 1, difference)


@inlined
def _quarter(z: np.ndarray, start: int, stop: int, span: int, turns: np.ndarray) -> None:
    """Radix 4: turn each DFT of `span` values into four of a quarter as many."""
    gap, step = span // 4, len(turns) // span
    for first in range(start, stop, span):
        for j in range(gap):
            n = first + j
            a, b = _sum_and_difference(_get(z, n), _get(z, n + 2 * gap))
            c, d = _sum_and_difference(_get(z, n + gap), _get(z, n + 3 * gap))
            a, c = _sum_and_difference(a, c)
            b, d = (b[0] + d[1], b[1] - d[0]), (b[0] - d[1], b[1] + d[0])  # b - id and b + id
            if gap > 1:
                b, c = _turned(b, turns, j * step), _turned(c, turns, 2 * j * step)
                d = _turned(d, turns, 3 * j * step)
            _put(z, n, a)
            _put(z, n + gap, c)
            _put(z, n + 2 * gap, b)
            _put(z, n + 3 * gap, d)


@inlined
def _get(z: np.ndarray, n: int) -> Complex:
    return load(z, (n, 0)), load(z, (n, 1))


@inlined
def _put(z: np.ndarray, n: int, value: Complex) -> None:
    store(z, (n, 0), value[0])
    store(z, (n, 1), value[1])


@inlined
def _sum_and_difference(a: Complex, b: Complex) -> tuple[Complex, Complex]:
    return (a[0] + b[0], a[1] + b[1]), (a[0] - b[0], a[1] - b[1])


@inlined
def _turned(value: Complex, turns: np.ndarray, k: int) -> Complex:
    """The value times exp(-2 pi i k / size)."""
    cosine, sine = fill(turns[np.uint64(k), 0]), fill(turns[np.uint64(k), 1])
    return multiply_add(value[0], cosine, value[1] * sine), value[1] * cosine - value[0] * sine


@inlined
def _modulus(value: Complex) -> Lanes:
    return sqrt(multiply_add(value[0], value[0], value[1] * value[1]))
