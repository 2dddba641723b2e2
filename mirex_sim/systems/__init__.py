"""A system is data: the components to compare, their weights and their scaling."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta

from mirex_sim.features import Feature, feature_class

MAX_COMPONENTS = 32


class Component(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One distance, over a feature of the audio or over vectors from a file."""

    feature: str | None = None
    settings: dict[str, Any] = {}
    embeddings: str | None = None
    distance: Literal["l1", "l2", "cosine", "js"]
    standardise: bool = False
    weight: Annotated[float, Meta(ge=0, le=1e9)] = 1.0

    @property
    def label(self) -> str:
        return self.feature or Path(self.embeddings or "").stem

    def extractor(self) -> Feature:
        return msgspec.convert(self.settings, feature_class(self.feature or ""))


class System(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=200)]
    mp: bool = False
    scaling: Literal["global", "local"] = "global"
    excerpt_seconds: Annotated[float, Meta(ge=1, le=600)] = 60.0
    components: Annotated[tuple[Component, ...], Meta(min_length=1, max_length=MAX_COMPONENTS)]

    @property
    def weights(self) -> np.ndarray:
        """The components' weights, summing to 1."""
        weights = np.array([component.weight for component in self.components])
        return weights / weights.sum()

    @property
    def labels(self) -> list[str]:
        """A name for each component, numbered where two would be the same."""
        labels = [component.label for component in self.components]
        return [
            label if labels.count(label) == 1 else f"{label}#{number}"
            for number, label in enumerate(labels, 1)
        ]

    def with_weights(self, weights: np.ndarray) -> "System":
        components = tuple(
            msgspec.structs.replace(component, weight=float(weight))
            for component, weight in zip(self.components, weights, strict=True)
        )
        return msgspec.structs.replace(self, components=components)

    def describe(self) -> str:
        """One line that tells this system from any other."""
        parts = []
        for component in self.components:
            details = [f"{key}={value}" for key, value in component.settings.items()]
            details += ["standardised"] * component.standardise + [component.distance]
            parts.append(f"{component.weight:g} {component.label}({' '.join(details)})")
        name = " ".join(self.name.split()) + (" +MP" if self.mp else "")
        return (
            f"{name} [{' + '.join(parts)}; {self.scaling} scaling; "
            f"{self.excerpt_seconds:g} s excerpt]"
        )
