"""Vectors from any model: an .npz file with the arrays `names` and `vectors`."""

import os
from collections.abc import Sequence

import numpy as np

from mirex_sim.errors import FormatError
from mirex_sim.formats.names import match_names

MAX_VALUES = 16_384


class Embeddings:
    def __init__(self, path: str) -> None:
        self.path = path
        try:
            with np.load(path, allow_pickle=False) as arrays:
                names, vectors = arrays["names"], arrays["vectors"]
        except OSError as error:
            raise FormatError(path, f"cannot be read: {error.strerror or error}") from error
        except Exception as error:  # NumPy lets through whatever zipfile and zlib raise
            raise FormatError(
                path, f"expected an .npz file of plain arrays `names` and `vectors`: {error}"
            ) from error
        if names.ndim != 1 or names.dtype.kind not in "US":
            raise FormatError(path, "`names` must be one row of strings")
        if vectors.ndim != 2 or len(vectors) != len(names) or vectors.dtype.kind not in "fiu":
            raise FormatError(path, f"`vectors` must be {len(names)} rows of numbers, one a name")
        if not 0 < vectors.shape[1] <= MAX_VALUES:
            raise FormatError(path, f"a vector must have 1 to {MAX_VALUES:,} values")
        self._names = [os.fsdecode(name) for name in names.tolist()]
        with np.errstate(over="ignore"):
            self._vectors = vectors.astype(np.float32)

    def find(self, tracks: Sequence[str]) -> list[np.ndarray | str]:
        """Each track's vector, or the reason why it has none."""
        found: list[np.ndarray | str] = []
        for row in match_names(tracks, self._names):
            if row is None:
                found.append(f"no vector in {self.path} is known by this name alone")
            elif not np.abs(self._vectors[row]).max() < 1e15:  # whose squares float32 can sum
                found.append(f"its vector in {self.path} holds NaN or infinite values")
            else:
                found.append(self._vectors[row])
        return found
