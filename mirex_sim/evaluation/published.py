"""Published figures, each with its source and collection, and ours set beside them."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, NamedTuple

import yaml

from mirex_sim.errors import MirexError
from mirex_sim.evaluation.figures import Evaluation

_OF_LISTENERS = "These figures are of one listening test's own queries and graders."


class PublishedResult(NamedTuple):
    """One system's figures by measure. None is a figure that cannot be set beside the others."""

    system: str
    source: str | None  # None for a system that was evaluated here
    figures: dict[str, float | None]


class PublishedMeasure(NamedTuple):
    """How a figure was made, and whether ours can be set against it."""

    artist_filtered: bool
    comparable: bool | None  # None without systems of ours: then it depends on their tracks
    why_not: str | None


@dataclass(frozen=True)
class PublishedCollection:
    """`results` may be set side by side. `apart` are our systems where they may not, and why."""

    key: str
    title: str
    tracks: int | None
    note: str
    sources: dict[str, str]
    measures: dict[str, PublishedMeasure]
    results: list[PublishedResult]
    apart: list[PublishedResult]
    why_apart: str | None


def published(key: str | None = None, ours: Sequence[Evaluation] = ()) -> list[PublishedCollection]:
    """All the collections, or the one named, with `ours` where they can be compared."""
    data = yaml.safe_load(files(__package__).joinpath("published.yaml").read_text("utf-8"))
    keys = [name for name in data["collections"] if key is None or name == key.lower()]
    if not keys:
        known = ", ".join(data["collections"])
        raise MirexError(f"no figures are published here for {key!r}; choose from {known}")
    return [_collection(name, data, ours, named=bool(key)) for name in keys]


def _collection(
    key: str, data: dict[str, Any], ours: Sequence[Evaluation], *, named: bool
) -> PublishedCollection:
    entry = data["collections"][key]
    results = [
        PublishedResult(system, source, dict(zip(table["measures"], values, strict=False)))
        for source, table in entry["results"].items()
        for system, values in table["systems"].items()
    ]
    kinds = {name: data["measures"][name] for result in results for name in result.figures}
    obstacles = {
        name: [_obstacle(system, name, kind, entry.get("tracks"), named) for system in ours]
        for name, kind in kinds.items()
    }
    measures = {}
    for name, kind in kinds.items():
        why = _OF_LISTENERS if kind.get("of_listening_test") else None
        why = obstacles[name][0] if ours and all(obstacles[name]) else why
        comparable = not why if ours or why else None
        measures[name] = PublishedMeasure(kind["artist_filtered"], comparable, why)

    apart, why_apart = [], None
    for place, system in enumerate(ours):
        causes = {name: obstacles[name][place] for name in kinds}
        figures = {name: None if causes[name] else _figures(system)[name] for name in kinds}
        if all(causes.values()):
            apart.append(PublishedResult(system.name, None, figures))
            why_apart = next(iter(causes.values()))
        else:
            results.append(PublishedResult(system.name, None, figures))
    if entry.get("ranked", True):
        results.sort(key=lambda result: -(result.figures.get(next(iter(kinds))) or 0))
    cited = {source: data["sources"][source] for source in entry["results"]}
    title, tracks, note = entry["title"], entry.get("tracks"), entry.get("note", "")
    return PublishedCollection(key, title, tracks, note, cited, measures, results, apart, why_apart)


def _obstacle(
    system: Evaluation, measure: str, kind: dict[str, bool], tracks: int, named: bool
) -> str | None:
    """Why a system's figure cannot be set against the published ones, if it cannot."""
    if kind.get("of_listening_test"):
        return _OF_LISTENERS
    if system.tracks != tracks:
        return f"These ran on {system.tracks:,} tracks, and the collection has {tracks:,}."
    if not named:
        return "If yours ran on these very tracks, say so with the option in the title."
    if kind["artist_filtered"] and not system.artists:
        return "Your labels name no artists, so you have no artist-filtered figure."
    if _figures(system)[measure] is None:
        return "Where yours is n/a, it needs genres, a full matrix, or a k of 1 or 5."
    return None


def _figures(evaluation: Evaluation) -> dict[str, float | None]:
    return {
        "accuracy_1": evaluation.knn_accuracy.get(1),
        "filtered_accuracy_1": evaluation.filtered_knn_accuracy.get(1),
        "precision_5": evaluation.genre_precision.get(5),
        "hubness_5": evaluation.hubness.get(5),
        "goodman_kruskal": evaluation.goodman_kruskal,
    }
