"""NumPy's .npz archives of named arrays."""

import os
import zipfile
from collections.abc import Mapping, Sequence
from typing import BinaryIO

import numpy as np

from mirex_sim.errors import FormatError
from mirex_sim.formats.files import StrPath, refuse_binary
from mirex_sim.formats.kinds import FEATURES_COMMENT, HEAD_BYTES, NPZ, binary_kind


def is_archive(path: StrPath) -> bool:
    """Whether this is an .npz, whatever its name. A pipe is not, and is left unread."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return binary_kind(file.read(HEAD_BYTES)) == (NPZ, "")


def read_arrays(
    path: StrPath, required: Sequence[str], optional: Sequence[str] = ()
) -> dict[str, np.ndarray]:
    """These arrays of an .npz. Pickled objects are refused, as loading them would run code."""
    expected = "expected an .npz file of plain arrays " + " and ".join(f"`{n}`" for n in required)
    try:
        with open(path, "rb") as file:
            if not is_archive(path):
                refuse_binary(path, file.read(HEAD_BYTES))
                raise FormatError(path, expected)
            with np.load(file, allow_pickle=False) as arrays:
                if not set(required) <= set(arrays):
                    raise FormatError(path, f"{expected}; it has {', '.join(arrays)}")
                return {name: arrays[name] for name in (*required, *optional) if name in arrays}
    except (FormatError, MemoryError):
        raise
    except OSError as error:
        raise FormatError(path, f"cannot be read: {error.strerror or error}") from error
    except Exception as error:  # NumPy lets through whatever zipfile and zlib raise
        advice = "; save names as np.array(names, dtype=str)" * ("allow_pickle" in str(error))
        raise FormatError(path, f"{expected}: {error}{advice}") from error


def names_of(path: StrPath, names: np.ndarray) -> list[str]:
    """An archive's array `names`, as text."""
    if names.ndim != 1 or names.dtype.kind not in "US":
        raise FormatError(path, "`names` must be one row of strings")
    return [os.fsdecode(name) for name in names.tolist()]


def write_features(file: BinaryIO, arrays: Mapping[str, np.ndarray]) -> None:
    """Write an .npz that a later export knows for its own kind, and may replace."""
    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = FEATURES_COMMENT
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)
