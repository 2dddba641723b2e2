"""The memory layout that lanes are loaded from: WIDTH rows interleaved, value by value."""

import numpy as np
from numpy.typing import DTypeLike

from mirex_sim._kernels import inlined
from mirex_sim._kernels.lanes import WIDTH

_CACHE_LINE = 64


def to_panels(rows: np.ndarray, dtype: DTypeLike = np.float32) -> np.ndarray:
    """(rows, values) as (panels, values, WIDTH). The last row fills up the last panel."""
    if len(rows) % WIDTH:
        rows = np.pad(rows, [(0, -len(rows) % WIDTH), (0, 0)], mode="edge")
    interleaved = rows.reshape(-1, WIDTH, rows.shape[1]).transpose(0, 2, 1)
    panels = aligned_zeros.py_func(interleaved.shape, np.dtype(dtype))  # type: ignore[attr-defined]
    panels[:] = interleaved
    return panels


@inlined
def aligned_zeros(shape: tuple[int, int, int], dtype: np.dtype) -> np.ndarray:
    """Zeros that start on a cache line, since a load across two lines costs double."""
    size = shape[0] * shape[1] * shape[2]
    memory = np.zeros(size + _CACHE_LINE, dtype)
    start = (_CACHE_LINE - np.int64(memory.ctypes.data % _CACHE_LINE)) // memory.itemsize
    return memory[start : start + size].reshape(shape)
