"""A system is data: the components to compare, their weights and their rescaling."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from mirex_sim.distances import DISTANCES, Distance
from mirex_sim.errors import MirexError
from mirex_sim.features import FEATURES, Feature
from mirex_sim.plugins.method import Method
from mirex_sim.rescaling import RESCALERS, Rescaler

MAX_COMPONENTS = 32
MAX_NAME_LENGTH = 200
MAX_WEIGHT = 1e9

# The other arrays of an export and the other columns of `Index.similar`, which no label may hide.
_TAKEN_LABELS = ("names", "track", "path", "distance")


@dataclass(frozen=True, init=False)
class Component:
    """One distance over one feature. Each method may be given by name, as a class or an instance.

    Args:
        feature: What to compute of each track.
        distance: How to compare two rows. A plain function of two tables will do.
        weight: Counts relative to the sum of the system's weights.
        standardise: Whether each dimension gets mean 0 and deviation 1 over the collection.
        rescaler: Applied to this component's distances, before they are weighted.
    """

    feature: Feature
    distance: Distance
    weight: float
    standardise: bool
    rescaler: Rescaler | None

    def __init__(
        self,
        feature: str | Feature | type[Feature],
        distance: str | Distance | type[Distance] | Callable[..., np.ndarray],
        *,
        weight: float = 1.0,
        standardise: bool = False,
        rescaler: str | Rescaler | type[Rescaler] | None = None,
    ) -> None:
        vars(self).update(
            feature=FEATURES.make(feature),
            distance=DISTANCES.make(distance),
            weight=_within("weight", weight, 0, MAX_WEIGHT),
            standardise=bool(standardise),
            rescaler=None if rescaler is None else RESCALERS.make(rescaler),
        )
        self.feature.check()
        is_gaussian = self.feature.is_gaussian
        if self.distance.takes_gaussians not in (None, is_gaussian):
            choice = "js" if is_gaussian else "l1, l2 or cosine"
            raise MirexError(f"`distance` must be {choice} for {self.feature.label}")
        if is_gaussian and standardise:
            raise MirexError("`standardise` does not apply to a Gaussian")

    def describe(self) -> str:
        """Its part of the name line."""
        details = [*_changed_settings(self.feature), *["standardised"] * self.standardise]
        details += [self.distance.method_name(), *_changed_settings(self.distance)]
        details += [self.rescaler.mark] if self.rescaler else []
        return f"{self.weight:g} {self.feature.label}({' '.join(details)})"


@dataclass(frozen=True, init=False)
class System:
    """A weighted sum of components. It checks itself, so any that exists can be run.

    Args:
        name: Starts the matrix's name line.
        components: From 1 to 32, not all of weight 0.
        rescaler: Applied to the sum.
        scaling: `local` gives that rescaler to each component that has none of its own.
        excerpt_seconds: How much of a long file's centre is analysed, from 1 to 600.

    Example:
        >>> parts = [Component("ssd", "l1", weight=3), Component("mfcc_gaussian", "js")]
        >>> System("mine", parts, rescaler="mp").weights.tolist()
        [0.75, 0.25]
    """

    name: str
    components: tuple[Component, ...]
    rescaler: Rescaler | None
    scaling: str
    excerpt_seconds: float

    def __init__(
        self,
        name: str,
        components: Iterable[Component],
        *,
        rescaler: str | Rescaler | type[Rescaler] | None = None,
        scaling: str = "global",
        excerpt_seconds: float = 60.0,
    ) -> None:
        components = tuple(components)
        if not isinstance(name, str) or not 0 < len(name.strip()) <= MAX_NAME_LENGTH:
            raise MirexError(f"`name` must be text of 1 to {MAX_NAME_LENGTH} characters")
        if not all(isinstance(component, Component) for component in components):
            raise MirexError("each of `components` must be a Component")
        if not 0 < len(components) <= MAX_COMPONENTS:
            raise MirexError(f"there must be from 1 to {MAX_COMPONENTS} `components`")
        if not any(component.weight for component in components):
            raise MirexError("every `weight` is 0")
        if scaling not in ("global", "local"):
            raise MirexError(f"`scaling` must be global or local, not {scaling!r}")
        vars(self).update(
            name=name,
            components=components,
            rescaler=None if rescaler is None else RESCALERS.make(rescaler),
            scaling=scaling,
            excerpt_seconds=_within("excerpt_seconds", excerpt_seconds, 1, 600),
        )

    @property
    def mp(self) -> bool:
        """Whether the sum gets Mutual Proximity."""
        return self.rescaler is not None and self.rescaler.method_name() == "mp"

    @property
    def weights(self) -> np.ndarray:
        """The components' weights, shape (components,), summing to 1."""
        weights = np.array([component.weight for component in self.components])
        return weights / weights.sum()

    @property
    def labels(self) -> list[str]:
        """A name for each component, numbered where two would be the same."""
        labels = [component.feature.label for component in self.components]
        return [
            label if (*labels, *_TAKEN_LABELS).count(label) == 1 else f"{label}#{number}"
            for number, label in enumerate(labels, 1)
        ]

    @property
    def component_rescalers(self) -> list[Rescaler | None]:
        """Each component's own rescaler, or else the one that `scaling` gives it."""
        default = RESCALERS.make("local") if self.scaling == "local" else None
        return [component.rescaler or default for component in self.components]

    @property
    def methods(self) -> list[Method]:
        """Every feature, distance and rescaler that it uses."""
        own = (method for part in self.components for method in (part.feature, part.distance))
        return [*own, *filter(None, [*self.component_rescalers, self.rescaler])]

    @property
    def files(self) -> list[str]:
        """The files that its features read."""
        return [path for component in self.components for path in component.feature.files.values()]

    def with_weights(self, weights: ArrayLike) -> "System":
        """The same system with other weights, one for each component."""
        values = np.ravel(weights).tolist()
        if len(values) != len(self.components):
            raise MirexError(f"{self.name} takes {len(self.components)} weights, not {len(values)}")
        pairs = zip(self.components, values, strict=True)
        return replace(self, components=tuple(replace(part, weight=x) for part, x in pairs))

    def only(self, labels: str | Sequence[str]) -> "System":
        """A system of just the component, or components, with these `labels`."""
        wanted = [labels] if isinstance(labels, str) else labels
        known = [label.lower() for label in self.labels]
        if unknown := [label for label in wanted if label.lower() not in known]:
            choice = ", ".join(self.labels)
            raise MirexError(f"{self.name} has no component {unknown[0]}; choose from {choice}")
        places = sorted({known.index(label.lower()) for label in wanted})
        kept = tuple(self.components[at] for at in places)
        name = f"{self.name}: {' + '.join(self.labels[at] for at in places)}"[:MAX_NAME_LENGTH]
        alone = (replace(kept[0], weight=1),) if len(kept) == 1 else kept
        return replace(self, name=name, components=alone)

    def describe(self, *remarks: str) -> str:
        """One line that tells this system from any other. `remarks` follow its name."""
        mark = [self.rescaler.mark] if self.rescaler else []
        parts = " + ".join(component.describe() for component in self.components)
        settings = f"[{parts}; {self.scaling} scaling; {self.excerpt_seconds:g} s excerpt]"
        return " ".join(" ".join([self.name, *mark, *remarks, settings]).split())


def _within(name: str, value: object, lowest: float, highest: float) -> float:
    if not isinstance(value, Real) or not lowest <= float(value) <= highest:
        raise MirexError(f"`{name}` must be from {lowest} to {highest:,.0f}, not {value!r}")
    return float(value)


def _changed_settings(method: Method) -> list[str]:
    changed = method.settings(defaults=False)
    files = method.files if isinstance(method, Feature) else {}
    for name in changed.keys() & files:
        changed[name] = os.path.basename(files[name])  # a matrix may be published
    return [f"{name}={getattr(value, '__name__', value)}" for name, value in changed.items()]
