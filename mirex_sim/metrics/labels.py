"""Labels of any kind, as numbers."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mirex_sim.errors import MirexError

UNKNOWN = -1


def class_codes(labels: ArrayLike, size: int | None = None) -> np.ndarray:
    """Number the classes from 0, in the sorted order of their labels. An unknown label is -1.

    `size`, if given, is how many labels there must be.

    >>> class_codes(["rock", "folk", "", "rock"]).tolist()
    [1, 0, -1, 1]
    """
    # Without the dtype, NumPy would turn a NaN among texts into the label "nan".
    values = labels if isinstance(labels, np.ndarray) else np.array(labels, dtype=object)
    if values.ndim != 1 or size not in (None, len(values)):
        wanted = "each track" if size is None else f"each of the {size} tracks"
        raise MirexError(f"expected one label for {wanted}, not the shape {values.shape}")
    try:
        codes, names = pd.factorize(values, sort=True)
    except TypeError:
        raise MirexError("a label must be one text or number; for several, use tags") from None
    known = np.append(~pd.Index(names, dtype=object).isin(["", UNKNOWN]), False)
    return np.where(known, known.cumsum() - 1, UNKNOWN)[codes]


def group_codes(labels: ArrayLike, size: int | None = None) -> np.ndarray:
    """As `class_codes`, but each track with an unknown label is a group of its own.

    >>> group_codes(["Bach", "", "Bach", None]).tolist()
    [0, 1, 0, 2]
    """
    codes = class_codes(labels, size)
    unknown = codes == UNKNOWN
    codes[unknown] = codes.max(initial=UNKNOWN) + 1 + np.arange(unknown.sum())
    return codes


def class_sizes(codes: np.ndarray) -> np.ndarray:
    """For each track, the size of its class, itself included: 1 if its label is unknown."""
    return np.where(codes == UNKNOWN, 1, np.bincount(codes + 1)[codes + 1])
