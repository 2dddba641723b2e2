"""Vectors from any model: an .npz file with the arrays `names` and `vectors`."""

import numpy as np

from mirex_sim.errors import FormatError
from mirex_sim.formats.archives import names_of, read_arrays

MAX_VALUES = 16_384


def read_embeddings(path: str) -> tuple[list[str], np.ndarray]:
    """The names, and their vectors as float32 of shape (names, values)."""
    arrays = read_arrays(path, ["names", "vectors"])
    names, vectors = names_of(path, arrays["names"]), arrays["vectors"]
    if vectors.ndim != 2 or len(vectors) != len(names) or vectors.dtype.kind not in "fiu":
        raise FormatError(path, f"`vectors` must be {len(names)} rows of numbers, one a name")
    if not vectors.size or vectors.shape[1] > MAX_VALUES:
        raise FormatError(path, f"expected vectors of 1 to {MAX_VALUES:,} values")
    with np.errstate(over="ignore"):
        return names, vectors.astype(np.float32, copy=False)
