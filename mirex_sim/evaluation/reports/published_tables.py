"""The tables of published figures."""

from collections.abc import Callable, Sequence
from functools import partial

from mirex_sim.evaluation.published import PublishedCollection, PublishedResult
from mirex_sim.evaluation.reports.table import Cell, Table, number, share

_MEASURES: dict[str, tuple[str, Callable[[float | None], Cell]]] = {
    "mean_fine": ("Mean FINE", partial(number, spec=".3f")),
    "genre_share": ("Same genre", share),
    "accuracy_1": ("1-NN", share),
    "filtered_accuracy_1": ("Filtered 1-NN", share),
    "precision_5": ("Precision at 5", share),
    "filtered_precision_5": ("Filtered at 5", share),
    "hubness_5": ("Hubness", number),
    "goodman_kruskal": ("G-K", number),
}


def published_tables(entry: PublishedCollection) -> list[Table]:
    title = f"Published: {entry.title}, {entry.tracks:,} tracks (--collection {entry.key})"
    sources = (f"{name}: {text}" for name, text in entry.sources.items())
    tables = [_table(title, entry.results, " ".join([entry.note, *sources]).strip())]
    if entry.apart:
        title = f"Your systems, not ranked with those of {entry.key}"
        tables.append(_table(title, entry.apart, entry.why_apart or ""))
    return tables


def _table(title: str, results: Sequence[PublishedResult], note: str) -> Table:
    measures = [name for name in _MEASURES if any(name in result.figures for result in results)]
    rows: list[list[Cell]] = [
        [system, source or "yours", *(_MEASURES[name][1](figures.get(name)) for name in measures)]
        for system, source, figures in results
    ]
    return Table(
        title, ["System", "Source", *(_MEASURES[name][0] for name in measures)], rows, note
    )
