"""One submission against another on every collection, as in Table 1 of Schnitzer and others."""

from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from mirex_sim.evaluation.figures import Evaluation
from mirex_sim.evaluation.reports import terms
from mirex_sim.evaluation.reports.table import Cell, Number, Table, number
from mirex_sim.jobs.campaign.results import CampaignResults

_Figures = list[float | None]


class _Measure(NamedTuple):
    of: Callable[[Evaluation], float | None]
    spec: str


_MEASURES = {
    "k = 1": _Measure(lambda scores: scores.knn_accuracy[1], ".1%"),
    "k = 5": _Measure(lambda scores: scores.genre_precision[5], ".1%"),
    "k = 5, by vote": _Measure(lambda scores: scores.knn_accuracy[5], ".1%"),
    "Hubness": _Measure(lambda scores: scores.hubness[5], ".2f"),
    "Goodman-Kruskal": _Measure(lambda scores: scores.goodman_kruskal, ".3f"),
}
_NOTE = (
    "k = 1 and k = 5 are the share of a track's nearest 1 and 5 that are in its genre, without the "
    "artist filter; by vote is the share of tracks whose nearest 5 vote for their genre. Their "
    f"differences are in points. Hubness is at 5. {terms.HUBNESS} {terms.GOODMAN_KRUSKAL}"
)


def differences_table(results: CampaignResults, before: str, after: str) -> Table:
    """Both submissions' figures and their difference on each collection, and then the means.

    A collection counts only if both are done on it, with the same tracks.
    """
    pairs: dict[str, list[_Figures]] = {}
    for collection in results.tracks:
        runs = results.on(collection)
        both = [scores for n in (before, after) if n in runs and (scores := runs[n].scores)]
        if len(both) == 2 and both[0].per_query.index.equals(both[1].per_query.index):
            pairs[collection] = [[m.of(scores) for m in _MEASURES.values()] for scores in both]
    note = _NOTE
    if others := [collection for collection in results.tracks if collection not in pairs]:
        note += f" Left out, as the two are not both done on the same tracks: {', '.join(others)}."
    blocks = list(pairs.items())
    if len(pairs) > 1:
        sides = zip(*pairs.values(), strict=True)
        blocks.append(("Mean", [list(map(_mean, zip(*side, strict=True))) for side in sides]))

    rows: list[list[Cell]] = []
    specs = [measure.spec for measure in _MEASURES.values()]
    for title, (old, new) in blocks:
        rows.append([f"{title}: {before}", *map(number, old, specs)])
        rows.append([f"{title}: {after}", *map(number, new, specs)])
        rows.append([f"{title}: difference", *map(_difference, old, new, specs)])
    return Table(f"From {before} to {after}", ["Collection", *_MEASURES], rows, note)


def _mean(values: tuple[float | None, ...]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if len(known) == len(values) else None


def _difference(old: float | None, new: float | None, spec: str) -> Number:
    figure = number(None if old is None or new is None else new - old, f"+z{spec}")
    return figure._replace(text=figure.text.rstrip("%"))
