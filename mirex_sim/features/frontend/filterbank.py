"""A matrix product that skips the zeros, of which a filterbank is mostly made."""

import numpy as np

from mirex_sim._kernels import inlined, kernel
from mirex_sim._kernels.lanes import WIDTH, Lanes, fill, load, multiply_add, total


class Filterbank:
    """Each band is kept as runs of WIDTH weights, with the bin at which each run starts."""

    def __init__(self, matrix: np.ndarray) -> None:
        """`matrix` is (bins, bands), with at least WIDTH bins."""
        runs, starts, bounds = [], [], [0]
        for weights in matrix.T.astype(np.float32):
            while len(left := np.flatnonzero(weights)):
                start = min(left[0], len(weights) - WIDTH)
                runs.append(weights[start : start + WIDTH].copy())
                starts.append(start)
                weights[start : start + WIDTH] = 0
            bounds.append(len(runs))
        self._bank = (np.array(runs), np.array(starts), np.array(bounds, np.uint64))
        self._bands = matrix.shape[1]

    def apply(self, frames: np.ndarray, *, step: int = 1, power: bool = False) -> np.ndarray:
        """`frames[::step] @ matrix`, of the frames' squares if `power`."""
        out = np.empty((len(frames[::step]) + 3, self._bands), np.float32)
        _apply(np.ascontiguousarray(frames, np.float32), step, power, *self._bank, out)
        return out[:-3]


@inlined
def _add(sums: Lanes, weights: Lanes, values: Lanes, power: bool) -> Lanes:
    return multiply_add(weights, values * values if power else values, sums)


@kernel
def _apply(
    frames: np.ndarray,
    step: int,
    power: bool,
    runs: np.ndarray,
    starts: np.ndarray,
    bounds: np.ndarray,
    out: np.ndarray,
) -> None:
    last = len(frames) - 1
    # Four frames at a time share each load of the weights.
    for row in range(0, len(out) - 3, 4):
        first = row * step
        second, third = min(first + step, last), min(first + 2 * step, last)
        fourth = min(first + 3 * step, last)
        for band in range(out.shape[1]):
            a = b = c = d = fill(np.float32(0))
            for run in range(bounds[band], bounds[band + 1]):
                weights, start = load(runs, (run,)), starts[run]
                a = _add(a, weights, load(frames, (first, start)), power)
                b = _add(b, weights, load(frames, (second, start)), power)
                c = _add(c, weights, load(frames, (third, start)), power)
                d = _add(d, weights, load(frames, (fourth, start)), power)
            out[row, band], out[row + 1, band] = total(a), total(b)
            out[row + 2, band], out[row + 3, band] = total(c), total(d)
