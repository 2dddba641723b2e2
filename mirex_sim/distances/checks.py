"""The door that a tile passes on its way from a distance or a rescaler to the kernels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from mirex_sim.distances import ROUNDING
from mirex_sim.plugins.method import PluginError


def checked(
    tile: object, culprit: str, rows: Sequence[str], columns: Sequence[str], dtype: DTypeLike
) -> np.ndarray:
    """The tile as a writable array of finite distances from 0 up, for the tracks so named."""
    values = np.asarray(tile)
    shape = (len(rows), len(columns))
    if values.shape != shape or values.dtype.kind not in "fiub":
        given = f"{values.dtype} of shape {values.shape}" if values.ndim else repr(values.item())
        raise PluginError(
            f"{culprit} gave {given} for {shape[0]} by {shape[1]} tracks, from {rows[0]} on; "
            f"expected numbers of shape {shape}"
        )
    with np.errstate(over="ignore"):
        values = np.require(values, dtype, ["C", "W"])
    lowest, highest = values.min(), values.max()
    if not -ROUNDING * max(highest, 1) <= lowest <= highest < np.inf:
        row, column = divmod(int(np.where(values < np.inf, values, -np.inf).argmin()), shape[1])
        raise PluginError(
            f"{culprit} gave {values[row, column]} between {rows[row]} and {columns[column]}; "
            "a distance must be finite and not negative"
        )
    return np.maximum(values, 0, out=values) if lowest < 0 else values
