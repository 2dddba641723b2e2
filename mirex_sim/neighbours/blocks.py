"""Tracks' feature rows, made ready for their distances."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mirex_sim.distances import Distance
from mirex_sim.distances.checks import checked
from mirex_sim.distances.scaling import Standardiser
from mirex_sim.plugins.method import blaming, read_only
from mirex_sim.plugins.shipping import Parcel
from mirex_sim.systems import System

# The sample that a distance learns from.
FITTED_TRACKS = 8192  # so that a collection of MIREX's size is whole


class Names(Sequence[str]):
    """Some of a collection's names, not copied: only an error reads any."""

    def __init__(self, names: Sequence[str], places: np.ndarray) -> None:
        self._names, self._places = names, places

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, place: Any) -> Any:
        return self._names[self._places[place]]


@dataclass(frozen=True)
class Layout(Parcel):
    """Each component's standardiser and distance, as they were fitted to a collection."""

    standardisers: list[Standardiser | None]
    distances: list[Distance]
    culprits: list[str]  # what an error calls each distance

    @classmethod
    def fit(cls, system: System, features: Sequence[np.ndarray]) -> "Layout":
        """`features` has a table, (tracks, values), for each component."""
        layout = cls([], [], [])
        for component, label, rows in zip(system.components, system.labels, features, strict=True):
            standardiser = Standardiser.fit(rows) if component.standardise else None
            culprit = f"the distance {component.distance.method_name()} of {label}"
            distance, sample = component.distance, rows[:FITTED_TRACKS]
            if type(distance).fit is not Distance.fit:  # else the sample is not worth making
                with blaming(culprit, "to fit the collection"):
                    sample = standardiser.apply(sample) if standardiser else sample
                    distance = copy.copy(distance).fit(sample)  # the system's own stays unfitted
                    if not isinstance(distance, Distance):
                        raise TypeError(f"`fit` must return a Distance, not {distance!r}")
            layout.standardisers.append(standardiser)
            layout.distances.append(distance)
            layout.culprits.append(culprit)
        return layout

    def prepare(self, names: Sequence[str], features: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Some tracks' rows of each component, after `Distance.prepare`."""
        prepared = []
        for at, (standardiser, rows) in enumerate(zip(self.standardisers, features, strict=True)):
            with blaming(self.culprits[at], f"to prepare the tracks from {names[0]} on"):
                rows = standardiser.apply(rows) if standardiser else rows
                prepared.append(self.distances[at].prepare(rows))
        return prepared


class Block(Parcel):
    """Some tracks, packed for each component's distance. Equal identities mean equal tracks."""

    def __init__(
        self,
        layout: Layout,
        identities: np.ndarray,
        names: Sequence[str],
        prepared: Sequence[np.ndarray],
    ) -> None:
        self.identities, self.names, self._layout = identities, names, layout
        self._packed = []
        for distance, culprit, rows in zip(
            layout.distances, layout.culprits, prepared, strict=True
        ):
            with blaming(culprit, f"to pack the tracks from {names[0]} on"):
                self._packed.append(distance.pack(read_only(rows)))  # all their tiles use them

    @classmethod
    def of_features(
        cls,
        layout: Layout,
        identities: np.ndarray,
        names: Sequence[str],
        features: Sequence[np.ndarray],
    ) -> "Block":
        """From rows that are not yet prepared."""
        return cls(layout, identities, names, layout.prepare(names, features))

    def distances(self, component: int, columns: "Block | None") -> np.ndarray:
        """One component's tile, in float32, against other tracks or, with None, among these."""
        distance, culprit = self._layout.distances[component], self._layout.culprits[component]
        own = self._packed[component]
        with blaming(culprit, f"on the tracks from {self.names[0]} on"):
            if columns is not None:
                tile = distance.between(own, columns._packed[component])
            elif (tile := np.asarray(distance.within(own))).shape == (len(self.names),) * 2:
                tile = np.triu(tile, 1)
                tile += tile.T
        return checked(tile, culprit, self.names, (columns or self).names, np.float32)
