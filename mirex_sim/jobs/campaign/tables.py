"""The tables of a campaign: who is ahead on which collection, at what cost, and who failed."""

from collections.abc import Callable, Sequence
from statistics import fmean

from mirex_sim.evaluation.figures import Headline
from mirex_sim.evaluation.omissions import counted
from mirex_sim.evaluation.reports.comparison_tables import with_places
from mirex_sim.evaluation.reports.findings import headline_figure, in_sentence
from mirex_sim.evaluation.reports.system_tables import k_columns
from mirex_sim.evaluation.reports.table import Cell, Number, Table, number, share
from mirex_sim.jobs.campaign.results import CampaignResults, Run
from mirex_sim.jobs.campaign.units import duration, size

_COSTS = {
    "Time": ("seconds", duration),
    "Processor": ("processor_seconds", duration),
    "Memory": ("peak_bytes", size),
    "Scratch": ("scratch_bytes", size),
}


def headline(run: Run) -> Headline | None:
    """The measure that ranks the run, if it is done and its collection has ground truth."""
    return next(iter(run.scores.headlines.values()), None) if run.scores else None


def overview_table(results: CampaignResults) -> Table:
    """Systems by collections, those with the most and the best places first."""
    runs = {collection: results.on(collection) for collection in results.tracks}
    places = [results.places(collection) for collection in results.tracks]

    def standing(name: str) -> tuple[int, float, int]:
        own = [place for ranking in places if (place := ranking.get(name))]
        done = sum(run.scores is not None for run in results.runs if run.submission == name)
        return -len(own), fmean(own or [0]), -done

    rows: list[list[Cell]] = [
        [name, *_team(results, name), *(_outcome(runs[c].get(name)) for c in runs)]
        for name in sorted(results.settings.submissions, key=standing)
    ]
    measured: dict[str, list[str]] = {}
    for collection, its_runs in runs.items():
        if first := next(filter(None, map(headline, its_runs.values())), None):
            measured.setdefault(in_sentence(first.title), []).append(collection)
    note = " ".join(f"On {', '.join(names)}: {title}." for title, names in measured.items())
    return Table("Systems by collections", [*_name_columns(results), *runs], rows, note)


def ranking_table(results: CampaignResults, collection: str) -> Table:
    """The runs that are done on a collection, best first, with what they cost."""
    runs = [run for run in results.on(collection).values() if run.scores]
    measures = [h.title for h in runs[0].scores.headlines.values()] if runs[0].scores else []
    rows: list[list[Cell]] = []
    for run in runs:
        assert run.scores
        figures = [_with_interval(h) for h in run.scores.headlines.values()]
        hubness = number(run.scores.hubness[run.scores.headline_k])
        cells: list[Cell] = [*_team(results, run.submission), *figures, hubness, *_costs(run)]
        rows.append([run.submission, *cells, *([_lacks(run)] if _any_lacks(runs) else [])])
    columns = [*_name_columns(results), *measures, "Hubness", *_COSTS]
    note = (
        "In brackets is the 95% interval. "
        * bool(measures)
        + f"Programs ran one at a time, and were offered {counted(results.threads, 'thread')}. "
        "Memory is the peak of all of a program's processes."
    )
    table = Table(f"Ranking on {collection}", columns + ["Note"] * _any_lacks(runs), rows, note)
    return with_places(table, results.places(collection)) if measures else table


def accuracy_table(results: CampaignResults, collection: str) -> Table | None:
    """k-NN genre accuracy, the measure of the ensemble's paper. None without genres."""
    systems = [run.scores for run in results.on(collection).values() if run.scores]
    if not systems or not systems[0].genres:
        return None
    ks = systems[0].ks
    return Table(
        f"k-NN genre accuracy on {collection}",
        ["Submission", *k_columns(ks)],
        [[system.name, *(share(system.knn_accuracy[k]) for k in ks)] for system in systems],
        "The share of tracks whose k nearest vote for their genre, without the artist filter.",
    )


def failures_table(runs: Sequence[Run]) -> Table | None:
    """Those of the runs that are not done, with the cause. None if all are."""
    rows: list[list[Cell]] = [
        [run.submission, run.collection, run.status, _cost(run.seconds, duration), run.cause]
        for run in runs
        if run.status != "done"
    ]
    columns = ["Submission", "Collection", "Status", "After", "Cause"]
    return Table("Failed entries", columns, rows) if rows else None


def _name_columns(results: CampaignResults) -> list[str]:
    return ["Submission", "Team"] if _has_teams(results) else ["Submission"]


def _team(results: CampaignResults, name: str) -> list[str]:
    return [results.settings.submissions[name].team] if _has_teams(results) else []


def _has_teams(results: CampaignResults) -> bool:
    return any(submission.team for submission in results.settings.submissions.values())


def _outcome(run: Run | None) -> Cell:
    if run is None:
        return "not entered"
    if not (measure := headline(run)):
        return _lacks(run) or run.status
    figure = headline_figure(measure, measure.value)
    return figure._replace(text=f"({_lacks(run)}) {figure.text}") if _lacks(run) else figure


def _lacks(run: Run) -> str:
    return f"lacks {counted(run.missing_tracks, 'track')}" if run.missing_tracks else ""


def _any_lacks(runs: Sequence[Run]) -> bool:
    return any(run.missing_tracks for run in runs)


def _with_interval(measure: Headline) -> Number:
    figure = headline_figure(measure, measure.value)
    if not measure.interval:
        return figure
    low, high = (headline_figure(measure, end).text.rstrip("%") for end in measure.interval)
    return figure._replace(text=f"{figure.text} ({low} to {high})")


def _costs(run: Run) -> list[Number]:
    return [_cost(getattr(run, field), text) for field, text in _COSTS.values()]


def _cost(value: float | None, text: Callable[[float], str]) -> Number:
    return number(None) if value is None else Number(value, text(value))
