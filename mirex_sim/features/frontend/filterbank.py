"""A matrix product that skips the zeros, of which a filterbank is mostly made."""

import numpy as np

from mirex_sim.compiled import kernel, part
from mirex_sim.compiled.lanes import WIDTH, Lanes, fill, load, multiply_add, store
from mirex_sim.compiled.panels import to_panels


class Filterbank:
    def __init__(self, matrix: np.ndarray) -> None:
        """`matrix` is (bins, bands)."""
        self.bands = matrix.shape[1]
        self.panels = to_panels(matrix.T)
        used = [np.flatnonzero(panel.any(axis=1)) for panel in self.panels]
        self.spans = np.array([(bins[0], bins[-1] + 1) for bins in used], np.uint64)

    def apply(self, frames: np.ndarray, *, step: int = 1, power: bool = False) -> np.ndarray:
        """`frames[::step] @ matrix`, of the frames' squares if `power`."""
        count = len(frames[::step])
        out = np.empty((count + 3, len(self.panels) * WIDTH), np.float32)
        frames = np.ascontiguousarray(frames, np.float32)
        _apply(frames, step, power, self.panels, self.spans, out)
        return out[:count, : self.bands]


@part
def _add(total: Lanes, weights: Lanes, value: float, power: bool) -> Lanes:
    return multiply_add(weights, fill(value * value if power else value), total)


@kernel
def _apply(
    frames: np.ndarray,
    step: int,
    power: bool,
    panels: np.ndarray,
    spans: np.ndarray,
    out: np.ndarray,
) -> None:
    last = len(frames) - 1
    # Four frames at a time share each load of the weights.
    for row in range(0, len(out) - 3, 4):
        at = row * step
        second, third = min(at + step, last), min(at + 2 * step, last)
        fourth = min(at + 3 * step, last)
        for panel in range(len(panels)):
            a = b = c = d = fill(np.float32(0))
            for k in range(spans[panel, 0], spans[panel, 1]):
                weights = load(panels, (panel, k, 0))
                a = _add(a, weights, frames[at, k], power)
                b = _add(b, weights, frames[second, k], power)
                c = _add(c, weights, frames[third, k], power)
                d = _add(d, weights, frames[fourth, k], power)
            store(out, (row, panel * WIDTH), a)
            store(out, (row + 1, panel * WIDTH), b)
            store(out, (row + 2, panel * WIDTH), c)
            store(out, (row + 3, panel * WIDTH), d)
