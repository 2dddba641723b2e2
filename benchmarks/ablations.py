"""Variants of `fusion` and `neural`, which show what each of their parts earns."""

from dataclasses import replace

import numpy as np

from mirex_sim import Clip, Component, System, load_system
from mirex_sim.distances.smoothed import Smoothed
from mirex_sim.distances.vectors import L2
from mirex_sim.features.neural import Neural

# How much of the mean variance is added to each before whitening. Less did worse.
_SHRINKAGE = 3


def with_component(system: System, component: Component, share: float) -> System:
    """`share` is the new weight as a part of the old ones' sum."""
    weight = share * sum(part.weight for part in system.components)
    return replace(system, components=(*system.components, replace(component, weight=weight)))


def of_fusion() -> dict[str, System]:
    fusion = load_system("fusion")
    systems = {"fusion": fusion}
    for at, label in enumerate(fusion.labels):
        kept = np.arange(len(fusion.labels)) != at
        systems[f"without {label}"] = fusion.with_weights(fusion.weights * kept)
    both = ~np.isin(fusion.labels, ["modulation_spectrum", "tonality"])
    systems["timbre and pulse alone"] = fusion.with_weights(fusion.weights * both)
    systems["global scaling"] = replace(fusion, scaling="global")
    systems["equal weights"] = fusion.with_weights(np.ones(len(fusion.labels)))
    for component in load_system("ensemble").components:
        systems[f"with {component.feature.label}"] = with_component(fusion, component, 0.2)
    return systems


class MaxPooled(Neural):
    def extract(self, clip: Clip) -> np.ndarray:
        return self.embeddings(clip).max(axis=0)


class WithDeviations(Neural):
    """The mean, and then each patch's deviation from it; zeros for those that a clip lacks."""

    def extract(self, clip: Clip) -> np.ndarray:
        patches = self.embeddings(clip)
        rows = np.vstack([patches.mean(axis=0), patches - patches.mean(axis=0)])
        return np.pad(rows, [(0, self.patches - len(patches)), (0, 0)]).ravel()


class Whitened(L2):
    """`smoothed`, after shrinking the directions in which `WithDeviations` vary within tracks."""

    whitener: np.ndarray | None = None
    smoothed: L2 | None = None

    def fit(self, sample: np.ndarray) -> "Whitened":
        size = sample.shape[1] // (Neural.patches + 1)
        variances, axes = np.linalg.eigh(np.cov(sample[:, size:].reshape(-1, size).T))
        whitener = axes / np.sqrt(variances + _SHRINKAGE * variances.mean())
        return Whitened(whitener, Smoothed().fit(sample[:, :size] @ whitener))

    def prepare(self, rows: np.ndarray) -> np.ndarray:
        return self.smoothed.prepare(rows[:, : len(self.whitener)] @ self.whitener)


def of_neural() -> dict[str, System]:
    neural, fusion = load_system("neural"), load_system("fusion")

    def varied(feature: object = "neural", distance: object = "smoothed", **options: str) -> System:
        return replace(neural, components=[Component(feature, distance)], **options)

    every_patch = Component(Neural(patches=10), "smoothed")
    return {
        "neural": neural,
        **{f"patches: {count}": varied(Neural(patches=count)) for count in (1, 3, 10)},
        "maximum over patches": varied(MaxPooled),
        "output: dense": varied(Neural(output="dense")),
        "output: logits": varied(Neural(output="logits")),
        "cosine": varied(distance="cosine"),
        "cosine, local scaling": varied(distance="cosine", scaling="local"),
        **{f"neighbours: {count}": varied(distance=Smoothed(count)) for count in (5, 20)},
        "with local scaling": varied(scaling="local"),
        "with MP": varied(rescaler="mp"),
        "with whitening": varied(WithDeviations, Whitened),
        "with pulse": with_component(neural, Component("pulse", "l1"), 0.2),
        "10 patches with fusion": with_component(fusion, every_patch, 2),
    }


ABLATIONS = {"fusion": of_fusion, "neural": of_neural}
