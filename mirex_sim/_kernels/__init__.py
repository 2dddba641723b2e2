"""How the package's Numba kernels are compiled."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from mirex_sim._kernels.cache import cached

Kernel = Callable[..., Any]

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}


def kernel(function: Kernel) -> Kernel:
    """Compile on first call, and keep the code until it or anything that it uses is edited.

    A kernel checks no bounds, so its caller checks shapes, sizes and values first.
    """
    return cached(numba.njit(function, **_OPTIONS))


def summing_kernel(function: Kernel) -> Kernel:
    """A kernel that may add its terms in another order, so that its sums can be vectorised."""
    return cached(numba.njit(function, fastmath={"reassoc"}, **_OPTIONS))


def inlined(function: Kernel) -> Kernel:
    """Compile a piece of a kernel, which is cached with its caller. It cannot make arrays."""
    # Without its runtime, Numba counts no references, which can cost more than the piece's work.
    options: dict[str, Any] = {**_OPTIONS, "forceinline": True, "_nrt": False}
    return numba.njit(function, **options)


@inlined
def interpolate(table: np.ndarray, place: float) -> float:
    """The value between two entries. `place` is from 0, and before the last entry."""
    step = np.uint32(place)
    below = table[step]
    return below + (table[step + np.uint32(1)] - below) * (place - np.floor(place))
