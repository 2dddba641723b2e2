"""Feature rows to distances. No I/O."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from mirex_sim.plugins.method import Method
from mirex_sim.plugins.registry import Registry, name_of

# A formula such as 1 - cos may miss symmetry or zero by this share of its largest value.
ROUNDING = 1e-4


class Distance(Method):
    """A symmetric distance between the rows of two tables. Subclass it, and write `between`.

    A plain function with the arguments of `between` will do in its place. A subclass can also have
    settings, learn from the collection, and do once for each track what pairs would repeat: rows
    go through `prepare` and then `pack` on their way to `between`.

    Attributes:
        takes_gaussians: True if it is only for Gaussian features, False if only for the others.
    """

    takes_gaussians: ClassVar[bool | None] = None

    def between(self, rows: Any, columns: Any) -> np.ndarray:
        """Distances from 0 up, shape (m, n), between tables of shape (m, values), (n, values)."""
        raise NotImplementedError("a distance must define `between`")

    def within(self, rows: Any) -> np.ndarray:
        """`between(rows, rows)`, of which only the part above the diagonal has to be right."""
        tile = np.asarray(self.between(rows, rows))
        require_symmetry(tile)
        return tile

    def fit(self, sample: np.ndarray) -> "Distance":
        """The distance to use on a collection, given a random sample of it, (tracks, values)."""
        return self

    def prepare(self, rows: np.ndarray) -> np.ndarray:
        """Another row for each track, which must not depend on the others in `rows`."""
        return rows

    def pack(self, prepared: np.ndarray) -> Any:
        """A block of prepared rows, in the form that `between` takes."""
        return prepared


class FunctionDistance(Distance):
    """A plain function of two tables."""

    function: Callable[[np.ndarray, np.ndarray], np.ndarray]

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.function(rows, columns)

    def method_name(self) -> str:  # type: ignore[override]  # each function has its own
        return name_of(self.function)

    def settings(self, *, defaults: bool = True) -> dict[str, Any]:
        return {}


def require_symmetry(square: np.ndarray) -> None:
    """Only one of each pair's two distances is computed, so they have to be the same."""
    if square.ndim == 2 and len(square) == square.shape[1]:
        with np.errstate(invalid="ignore"):  # what is not finite is reported with its tracks
            if np.abs(square - square.T).max() > ROUNDING * np.abs(square).max():
                raise ValueError("it is not symmetric: give the mean of both directions")


DISTANCES = Registry(
    "distance",
    Distance,
    {
        "l1": f"{__name__}.vectors:L1",
        "l2": f"{__name__}.vectors:L2",
        "cosine": f"{__name__}.vectors:Cosine",
        "js": f"{__name__}.gaussians:JensenShannon",
        "smoothed": f"{__name__}.smoothed:Smoothed",
    },
    wrap=FunctionDistance,
)
