"""The tables of a campaign: who is ahead on which collection, at what cost, and who failed."""

from collections.abc import Callable
from statistics import fmean

from mirex_sim.evaluation.figures import Headline
from mirex_sim.evaluation.omissions import counted
from mirex_sim.evaluation.reports.comparison_tables import with_places
from mirex_sim.evaluation.reports.findings import headline_figure, in_sentence
from mirex_sim.evaluation.reports.system_tables import k_columns
from mirex_sim.evaluation.reports.table import Cell, Number, Table, number, share
from mirex_sim.jobs.campaign.results import CampaignResults, Run
from mirex_sim.jobs.campaign.units import duration, size

_LACKING = "*"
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
    submissions = results.settings.submissions
    runs = {collection: results.on(collection) for collection in results.tracks}
    places = [results.places(collection) for collection in results.tracks]

    def standing(name: str) -> tuple[int, float, int]:
        own = [place for ranking in places if (place := ranking.get(name))]
        done = sum(run.scores is not None for run in results.runs if run.submission == name)
        return -len(own), fmean(own or [0]), -done

    rows: list[list[Cell]] = [
        [name, *(_outcome(runs[c].get(name)) for c in runs), submissions[name].team]
        for name in sorted(submissions, key=standing)
    ]
    measured: dict[str, list[str]] = {}
    for collection, its_runs in runs.items():
        if first := next(filter(None, map(headline, its_runs.values())), None):
            measured.setdefault(in_sentence(first.title), []).append(collection)
    note = " ".join(f"On {', '.join(names)}: {title}." for title, names in measured.items())
    if any(run.missing_tracks for run in results.runs):
        note += f" {_LACKING} It lacks tracks, and cannot be set against the others."
    columns = ["Submission", *runs, "Team"]
    return _without_empty_columns(Table("Systems by collections", columns, rows, note.strip()))


def ranking_table(results: CampaignResults, collection: str) -> Table:
    """The runs that are done on a collection, best first, with what they cost."""
    runs, rows, measures = results.on(collection), [], []
    for run in runs.values():
        if scores := run.scores:
            measures = [measure.title for measure in scores.headlines.values()]
            figures = map(_with_interval, scores.headlines.values())
            row: list[Cell] = [run.submission, *figures, number(scores.hubness[scores.headline_k])]
            rows.append([*row, *_costs(run), run.team, _lacks(run)])
    note = (
        "In brackets is the 95% interval. "
        * bool(measures)
        + f"Programs ran one at a time, and were offered {counted(results.threads, 'thread')}. "
        "Memory is the peak of all of a program's processes."
    )
    columns = ["Submission", *measures, "Hubness", *_COSTS, "Team", "Note"]
    table = _without_empty_columns(Table(f"Ranking on {collection}", columns, rows, note))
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


def failures_table(results: CampaignResults, collection: str) -> Table | None:
    """The runs that are not done on a collection, with the cause. None if all are."""
    rows: list[list[Cell]] = [
        [run.submission, run.status, run.cause, _cost(run.seconds, duration), run.team]
        for run in results.on(collection).values()
        if run.status != "done"
    ]
    columns = ["Submission", "Status", "Cause", "After", "Team"]
    table = Table(f"Failed entries on {collection}", columns, rows)
    return _without_empty_columns(table) if rows else None


def _without_empty_columns(table: Table) -> Table:
    kept = [at for at in range(len(table.columns)) if any(row[at] for row in table.rows)]
    rows = [[row[at] for at in kept] for row in table.rows]
    return table._replace(columns=[table.columns[at] for at in kept], rows=rows)


def _outcome(run: Run | None) -> Cell:
    if run is None:
        return "not entered"
    mark = _LACKING if run.missing_tracks else ""
    if not (measure := headline(run)):
        return mark + run.status
    figure = headline_figure(measure, measure.value)
    return figure._replace(text=mark + figure.text)


def _lacks(run: Run) -> str:
    return f"lacks {counted(run.missing_tracks, 'track')}" if run.missing_tracks else ""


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
