"""Published figures, each with its source and collection, and ours set beside them."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import NamedTuple

import yaml

from mirex_sim.errors import MirexError
from mirex_sim.evaluation.scoring import Evaluation


class PublishedResult(NamedTuple):
    system: str
    source: str | None  # None for a system that was evaluated here
    figures: dict[str, float | None]


@dataclass(frozen=True)
class PublishedCollection:
    """`results` may be ranked together. `apart` are our systems where they may not, and why."""

    key: str
    title: str
    tracks: int
    note: str
    sources: dict[str, str]
    results: list[PublishedResult]
    apart: list[PublishedResult]
    why_apart: str | None


def published(key: str | None = None, ours: Sequence[Evaluation] = ()) -> list[PublishedCollection]:
    """All the collections as published, or the one named, with `ours` set beside it."""
    data = yaml.safe_load(files(__package__).joinpath("published.yaml").read_text("utf-8"))
    keys = [name for name in data["collections"] if key is None or name == key.lower()]
    if not keys:
        known = ", ".join(data["collections"])
        raise MirexError(f"no figures are published here for {key!r}; choose from {known}")
    beside = ours if key else ()
    return [_collection(name, data["collections"][name], data["sources"], beside) for name in keys]


def _collection(
    key: str, entry: dict, sources: dict[str, str], ours: Sequence[Evaluation]
) -> PublishedCollection:
    results = [
        PublishedResult(system, source, dict(zip(table["measures"], values, strict=False)))
        for source, table in entry["results"].items()
        for system, values in table["systems"].items()
    ]
    lead = next(iter(results[0].figures))
    added = [PublishedResult(evaluation.name, None, _figures(evaluation)) for evaluation in ours]
    why = None
    if ours and ours[0].tracks != entry["tracks"]:
        why = f"These ran on {ours[0].tracks:,} tracks, and the collection has {entry['tracks']:,}."
    elif ours and lead not in added[0].figures:
        why = "The published figures are of a listening test's queries; these are of all tracks."
    else:
        results, added = results + added, []
    results.sort(key=lambda result: -(result.figures.get(lead) or 0))
    cited = {source: sources[source] for source in entry["results"]}
    title, tracks, note = entry["title"], entry["tracks"], entry.get("note", "")
    return PublishedCollection(key, title, tracks, note, cited, results, added, why)


def _figures(evaluation: Evaluation) -> dict[str, float | None]:
    return {
        "accuracy_1": evaluation.knn_accuracy[1],
        "filtered_accuracy_1": evaluation.filtered_knn_accuracy[1],
        "precision_5": evaluation.genre_precision[5],
        "filtered_precision_5": evaluation.filtered_genre_precision[5],
        "hubness_5": evaluation.hubness[5],
        "goodman_kruskal": evaluation.goodman_kruskal,
    }
