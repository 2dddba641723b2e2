"""The memory layouts that lanes are loaded from."""

import math

import numpy as np
from numpy.typing import DTypeLike

from mirex_sim._kernels import kernel
from mirex_sim._kernels.lanes import WIDTH, load, store, transpose

_CACHE_LINE = 64


def to_panels(rows: np.ndarray, dtype: DTypeLike = np.float32) -> np.ndarray:
    """(rows, values) as (panels, values, WIDTH). The last row fills up the last panel."""
    count, values = rows.shape
    panels = aligned_empty((math.ceil(count / WIDTH), values, WIDTH), dtype)
    if values >= WIDTH:
        _transpose_blocks(contiguous(rows, dtype), panels)
    else:
        order = np.arange(len(panels) * WIDTH).reshape(-1, WIDTH)
        panels[:] = rows.take(order, axis=0, mode="clip").mT
    return panels


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """An array that starts on a cache line, since a load across two lines costs double."""
    memory = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % _CACHE_LINE)


@kernel
def aligned_zeros(shape: tuple[int, int, int], dtype: np.dtype) -> np.ndarray:
    """`aligned_empty` within a kernel, filled with zeros."""
    size = shape[0] * shape[1] * shape[2]
    memory = np.zeros(size + _CACHE_LINE, dtype)
    start = (_CACHE_LINE - np.int64(memory.ctypes.data % _CACHE_LINE)) // memory.itemsize
    return memory[start : start + size].reshape(shape)


def contiguous(array: np.ndarray, dtype: DTypeLike = np.float32) -> np.ndarray:
    """An array as kernels take it: of one type, writable and in C order. A copy only if need be."""
    flags = array.flags
    if array.dtype != dtype or not flags.writeable:
        return np.array(array, dtype, order="C")
    is_transposed = flags.f_contiguous and array.ndim == 2 and array.dtype.kind == "f"
    if is_transposed and min(array.shape) >= WIDTH:
        out = np.empty(array.shape, dtype)
        _transpose_blocks(array.T, out[None])  # several times as fast as NumPy's copy
        return out
    return np.ascontiguousarray(array)


def start_numba() -> None:
    """Pay what the first kernel of a process costs. Workers forked afterwards are spared it."""
    to_panels(np.zeros((WIDTH, WIDTH), np.float32))


@kernel
def _transpose_blocks(matrix: np.ndarray, out: np.ndarray) -> None:
    """Fill (blocks, columns, rows), both from WIDTH up. The last row stands in for missing ones."""
    blocks, columns, rows = out.shape
    square, last = np.empty((WIDTH, WIDTH), out.dtype), len(matrix) - 1
    for block in range(blocks):
        for column in range(0, columns, WIDTH):
            left = min(column, columns - WIDTH)
            for row in range(0, rows, WIDTH):
                top = min(row, rows - WIDTH)
                for at in range(WIDTH):
                    store(square, (at,), load(matrix, (min(block * rows + top + at, last), left)))
                transpose(square)
                for at in range(WIDTH):
                    store(out, (block, left + at, top), load(square, (at,)))
