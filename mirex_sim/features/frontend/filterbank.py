"""A matrix product that skips the zeros, of which a filterbank is mostly made."""

import numpy as np

from mirex_sim._kernels import inlined, kernel
from mirex_sim._kernels.lanes import WIDTH, Lanes, fill, load, multiply_add, store
from mirex_sim._kernels.panels import contiguous

_FRAMES = 4 * WIDTH  # four sums at once, so that none waits for the one before


class Filterbank:
    """A matrix, (bins, bands), kept as each band's bins and their weights."""

    def __init__(self, matrix: np.ndarray) -> None:
        self._shape = matrix.shape
        bands, bins = np.nonzero(matrix.T)
        bounds = np.searchsorted(bands, np.arange(matrix.shape[1] + 1))
        # Unsigned, so that Numba does not check for a negative index.
        self._entries = (
            matrix[bins, bands].astype(np.float32),
            bins.astype(np.uint64),
            bounds.astype(np.uint64),
        )

    def apply(self, frames: np.ndarray, *, power: bool = False) -> np.ndarray:
        """`frames @ matrix` in float32, of the frames' squares if `power`."""
        bins, bands = self._shape
        if frames.ndim != 2 or frames.shape[1] != bins:
            raise ValueError(f"this filterbank takes (frames, {bins}), not {frames.shape}")
        columns = contiguous(frames.T)
        if len(frames) < _FRAMES:
            short, columns = columns, np.zeros((bins, _FRAMES), np.float32)
            columns[:, : len(frames)] = short
        out = np.empty((bands, columns.shape[1]), np.float32)
        _apply(columns, power, *self._entries, out)
        return out.T[: len(frames)]


@inlined
def _add(sums: Lanes, weight: Lanes, values: Lanes, power: bool) -> Lanes:
    return multiply_add(weight, values * values if power else values, sums)


@kernel
def _apply(
    columns: np.ndarray,
    power: bool,
    weights: np.ndarray,
    bins: np.ndarray,
    bounds: np.ndarray,
    out: np.ndarray,
) -> None:
    for start in range(0, out.shape[1], _FRAMES):
        first = min(start, out.shape[1] - _FRAMES)
        for band in range(len(out)):
            a = b = c = d = fill(np.float32(0))
            for entry in range(bounds[band], bounds[band + 1]):
                weight, row = fill(weights[entry]), bins[entry]
                a = _add(a, weight, load(columns, (row, first)), power)
                b = _add(b, weight, load(columns, (row, first + WIDTH)), power)
                c = _add(c, weight, load(columns, (row, first + 2 * WIDTH)), power)
                d = _add(d, weight, load(columns, (row, first + 3 * WIDTH)), power)
            store(out, (band, first), a)
            store(out, (band, first + WIDTH), b)
            store(out, (band, first + 2 * WIDTH), c)
            store(out, (band, first + 3 * WIDTH), d)
