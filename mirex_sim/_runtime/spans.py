"""Cutting work into pieces."""

import numpy as np

# Which items of an array: a run of them, or their indices.
Places = slice | np.ndarray


def spans(count: int, size: int) -> list[slice]:
    """Slices of `size` that cover `count` items. The last may be shorter."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
