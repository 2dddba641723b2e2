"""Running any rescaler, with the checks that a plug-in's needs."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np

from mirex_sim._runtime.spans import Places, spans
from mirex_sim.distances.checks import checked
from mirex_sim.plugins.method import PluginError, blaming, read_only
from mirex_sim.rescaling import Rescaler

StarMap = Callable[[Callable[..., Any], Iterable[Iterable[Any]]], Iterator[Any]]

_STRIP_TRACKS = 64  # so that a strip of rows stays in the processor's cache


class Fit(NamedTuple):
    """A rescaler, with what it has learnt of a tile's rows and of its columns."""

    rescaler: Rescaler
    rows: np.ndarray
    columns: np.ndarray

    def at(self, rows: Places, columns: Places) -> "Fit":
        """The same for a part of the tile."""
        return Fit(self.rescaler, self.rows[rows], self.columns[columns])

    def apply(self, tile: np.ndarray, rows: Sequence[str], columns: Sequence[str]) -> np.ndarray:
        """The tile rescaled, perhaps in place. The tracks' names are for errors."""
        culprit, zeros = _culprit(self.rescaler), np.flatnonzero(tile == 0)
        with blaming(culprit, f"on the tracks from {rows[0]} on"), np.errstate(all="ignore"):
            result = np.asarray(self.rescaler.apply(tile, self.rows, self.columns))
        if result.shape == tile.shape:
            result = np.require(result, requirements="W")
            result.flat[zeros] = 0
        return checked(result, culprit, rows, columns, tile.dtype)


def fit_rows(rescaler: Rescaler, distances: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """`rescaler.fit` on the rows of the tracks so named."""
    own = copy.copy(rescaler)
    with blaming(_culprit(rescaler), f"to fit the tracks from {names[0]} on"):
        fitted = np.array(own.fit(read_only(distances)))
    if kept := [key for key, x in vars(own).items() if x is not vars(rescaler).get(key)]:
        raise PluginError(
            f"{_culprit(rescaler)} set `self.{kept[0]}` in `fit`, which sees only a few tracks at "
            "a time; have it return what `apply` must know of each track"
        )
    if fitted.shape[:1] != (len(names),) or fitted.dtype.kind not in "fiub":
        raise PluginError(
            f"{_culprit(rescaler)} fitted {fitted.dtype} of shape {fitted.shape} to {len(names)} "
            f"tracks, from {names[0]} on; expected a number, or an array of them, for each track"
        )
    return fitted


def fit_matrix(
    rescaler: Rescaler, matrix: np.ndarray, names: Sequence[str], run: StarMap = starmap
) -> Fit:
    """Fit each row of a matrix, (tracks, others). `run` may do strips of it side by side."""
    calls = ((rescaler, matrix[at], names[at]) for at in spans(len(matrix), _STRIP_TRACKS))
    fitted = np.concatenate(list(run(fit_rows, calls)))
    return Fit(rescaler, fitted, fitted)


def rescale_matrix(
    fit: Fit, matrix: np.ndarray, names: Sequence[str], run: StarMap = starmap
) -> None:
    """Apply a fit to a whole square matrix, in place."""

    def rescale_strip(at: slice) -> None:
        matrix[at] = fit.at(at, slice(None)).apply(matrix[at], names[at], names)

    for _ in run(rescale_strip, zip(spans(len(matrix), _STRIP_TRACKS))):
        pass


def _culprit(rescaler: Rescaler) -> str:
    return f"the rescaler {rescaler.method_name()}"
