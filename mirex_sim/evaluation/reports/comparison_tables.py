"""The tables that set systems side by side."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from mirex_sim.evaluation.figures import HEADLINE_K, Evaluation
from mirex_sim.evaluation.reports import terms
from mirex_sim.evaluation.reports.system_tables import genre_curves, interval_cells, k_columns
from mirex_sim.evaluation.reports.table import (
    NOT_AVAILABLE,
    Cell,
    Number,
    Section,
    Table,
    count,
    number,
    ratio,
    share,
)
from mirex_sim.evaluation.significance import ALPHA, Significance, places
from mirex_sim.formats.evaluator_report import EvaluatorReport

Entrant = Evaluation | EvaluatorReport

_NAMES_LISTED = 2  # beyond that, places are shorter


def genre_sections(entrants: Sequence[Entrant]) -> list[Section]:
    """The objective figures of our systems, and of old reports on the same collection."""
    ours = [entrant for entrant in entrants if isinstance(entrant, Evaluation)]
    note = f"{terms.PRECISION} {terms.FILTER}"
    if len(ours) < len(entrants) and not ours[0].as_mirex:
        note += " Beyond k = 5, reports carry the evaluator's slips; --as-mirex repeats them."
    ks = ours[0].ks
    rows: list[list[Cell]] = [
        [entrant.name, *(precision(entrant, k) for k in ks)] for entrant in entrants
    ]
    by_k = Table("Artist-filtered genre precision by k", ["System", *k_columns(ks)], rows, note)
    overview = _overview("Systems", entrants, ours[0].headline_k)
    return [Section(overview), Section(by_k, curves=genre_curves(ours))]


def hubness_table(systems: Sequence[Evaluation]) -> Table:
    """For systems without genres, which have no overview to show their hubs."""
    k = systems[0].headline_k
    return Table(
        f"Hubs and orphans at {k}",
        ["System", "Hubness", "Orphans", "Most lists"],
        [
            [s.name, number(s.hubness[k]), share(s.never_similar[k]), count(s.always_similar[k])]
            for s in systems
        ],
        f"{terms.HUBNESS} Orphans are in no track's first {k}, and most lists is the worst hub's.",
    )


def other_reports_table(reports: Sequence[EvaluatorReport]) -> Table:
    """Old reports on one collection that is not ours, best first."""
    by_name = {report.name: report for report in reports}
    placed = places({report.name: precision(report).value for report in reports})
    title = f"Reports on a collection where chance is {reports[0].random_baseline['genre']:.3%}"
    table = with_places(_overview(title, [by_name[name] for name in placed], HEADLINE_K), placed)
    apart = " Its labels differ from those of every other table, so it is ranked apart."
    return table._replace(note=table.note + apart)


def precision(entrant: Entrant, k: int = HEADLINE_K) -> Number:
    """Artist-filtered genre precision."""
    return share(_figure(entrant, "filtered_genre_precision", k))


def with_places(table: Table, placed: Mapping[str, int | None]) -> Table:
    """A table of systems, with each one's place after its name."""
    rows = [[name, _place(placed[str(name)]), *cells] for name, *cells in table.rows]
    return table._replace(columns=[table.columns[0], "Place", *table.columns[1:]], rows=rows)


def significance_table(
    title: str,
    test: Significance,
    unit: str = "queries",
    figures: Mapping[str, Number] | None = None,
) -> Table:
    """The tested systems, in the order and with the places of their `figures`, or of mean rank."""
    figures = figures or {name: number(-rank) for name, rank in test.mean_ranks.items()}
    placed = places({name: figure.value for name, figure in figures.items()})
    rows: list[list[Cell]] = []
    for name in filter(test.mean_ranks.__contains__, figures):
        beaten = [pair.worse for pair in test.pairs if pair.significant and pair.better == name]
        rows.append([name, number(test.mean_ranks[name]), _name_all(beaten, placed)])
    note = " ".join([_verdict(test, unit), terms.MEAN_RANK.format(unit), *_upsets(test, placed)])
    columns = ["System", "Mean rank", "Significantly ahead of"]
    return with_places(Table(f"Significance: {title}", columns, rows, note), placed)


def _place(place: int | None) -> str:
    return NOT_AVAILABLE if place is None else f"#{place}"


def _name_all(names: Sequence[str], placed: Mapping[str, int | None]) -> str:
    """These systems by name, or by runs of places where they are many and that is exact."""
    order, taken = list(placed), {placed[name] for name in names}
    if len(names) <= _NAMES_LISTED or sum(p in taken for p in placed.values()) > len(names):
        return ", ".join(sorted(names, key=order.index)) or "none"
    runs = (list(run) for is_in, run in groupby(placed.values(), taken.__contains__) if is_in)
    return ", ".join(" to ".join(map(_place, dict.fromkeys((run[0], run[-1])))) for run in runs)


def _verdict(test: Significance, unit: str) -> str:
    text = f"{test.test} test over {test.samples:,} {unit}: "
    text += f"statistic {test.statistic:,.2f}, p = {test.p_value:.2g}. "
    if test.critical_difference is not None:
        text += (
            f"Tukey-Kramer's critical difference is {test.critical_difference:.3f}: if p is under "
            f"{ALPHA}, two systems differ when their mean ranks are farther apart than that. "
        )
    if not any(pair.significant for pair in test.pairs):
        return text + f"No difference is significant at the {ALPHA} level."
    if len(test.leading_group) == 1:
        return text + f"{test.leading_group[0]} leads, significantly at the {ALPHA} level."
    first, *others = test.leading_group
    return text + f"{first} cannot be told from {', '.join(others)} at the {ALPHA} level."


def _upsets(test: Significance, placed: Mapping[str, int | None]) -> list[str]:
    """The explanation, if the mean ranks do not fall in the order of the places."""
    ranks = test.mean_ranks
    return [
        f"Places follow the mean score, which also counts by how much a system wins: so {ahead} is "
        f"placed ahead of {behind}, which wins more often and has the better mean rank."
        for ahead in ranks
        for behind in ranks
        if (placed[ahead] or 0) < (placed[behind] or 0) and ranks[behind] < ranks[ahead]
    ][:1]


def _figure(entrant: Entrant, name: str, k: int) -> float | None:
    if isinstance(entrant, EvaluatorReport):
        return entrant.figure(name, k)
    return getattr(entrant, name).get(k)


def _overview(title: str, entrants: Sequence[Entrant], k: int) -> Table:
    rows: list[list[Cell]] = []
    for entrant in entrants:
        interval = index = None
        if isinstance(entrant, Evaluation):
            interval, index = entrant.filtered_genre_precision_interval[k], entrant.goodman_kruskal
        rows.append(
            [
                entrant.name,
                precision(entrant, k),
                *interval_cells(interval),
                share(_figure(entrant, "genre_precision", k)),
                share(_figure(entrant, "knn_accuracy", 1)),
                number(_figure(entrant, "hubness", k)),
                share(_figure(entrant, "never_similar", k)),
                ratio(index),
            ]
        )
    columns = ["Precision", "Low", "High", "Unfiltered", "1-NN", "Hubness", "Orphans", "G-K"]
    note = (
        f"Precision is the share of a track's first {k} results by other artists that are in its "
        f"genre. {terms.INTERVAL.format('artists')} Unfiltered lets in the query's own artist, and "
        f"so does 1-NN, the share of tracks whose nearest is in their genre. {terms.HUBNESS} "
        f"Orphans are in no track's first {k}. {terms.GOODMAN_KRUSKAL}"
    )
    return Table(title, ["System", *columns], rows, note)
