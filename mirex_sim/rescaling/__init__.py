"""Distances to better ones, with fewer hubs: the protocol, and the methods."""

from typing import ClassVar

import numpy as np

from mirex_sim.plugins.method import Method
from mirex_sim.plugins.registry import Registry


class Rescaler(Method):
    """Fitted to each track's distances, then applied to tiles. Write `fit` and `apply`.

    Annotated fields are settings. Whatever `apply` returns, a distance of 0 stays 0: it is the
    one that a track has to itself and to identical audio.

    Attributes:
        sample: If distances to a random sample of this many tracks are enough for `fit`, it works
            with sparse output, at any size. With None it gets every track's.
        scale_free: Whether multiplying all distances by one number leaves its ranking as it is.
            An array is then brought to a largest value of 1 first, so that nothing overflows.

    Example:
        >>> class OverMeans(Rescaler):
        ...     def fit(self, distances):
        ...         return distances.mean(axis=1)
        ...
        ...     def apply(self, tile, rows, columns):
        ...         return tile / (rows[:, None] + columns)
        >>> from mirex_sim import rescale_distances
        >>> rescale_distances([[0, 4], [4, 0]], OverMeans()).tolist()
        [[0.0, 1.0], [1.0, 0.0]]
    """

    sample: ClassVar[int | None] = None
    scale_free: ClassVar[bool] = False

    def fit(self, distances: np.ndarray) -> np.ndarray:
        """What `apply` must know of some tracks, shape (tracks, ...).

        `distances` is (tracks, others): each one's distances to the collection or its sample,
        its own zero included. Each row must be treated on its own, and left unchanged.
        """
        raise NotImplementedError("a rescaler must define `fit`")

    def apply(self, tile: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """New distances from 0 up for a tile, (m, n), which it may overwrite.

        `rows` and `columns` are what `fit` gave for the tile's m and n tracks.
        """
        raise NotImplementedError("a rescaler must define `apply`")

    @property
    def mark(self) -> str:
        """What follows a system's name when this is applied to it."""
        settings = ",".join(f"{key}={x}" for key, x in self.settings(defaults=False).items())
        return f"+{self.method_name()}" + (f"({settings})" if settings else "")


RESCALERS = Registry(
    "rescaler",
    Rescaler,
    {
        "mp": f"{__name__}.proximity:MutualProximity",
        "mp-empirical": f"{__name__}.ranks:EmpiricalProximity",
        "local": f"{__name__}.local:Local",
        "snn": f"{__name__}.ranks:SharedNeighbours",
        "pv": f"{__name__}.ranks:ProximityVerification",
    },
)
