"""The tables that set systems side by side."""

from collections.abc import Sequence

from mirex_sim.evaluation.comparison import Comparison
from mirex_sim.evaluation.reports.system_tables import INTERVAL_NOTE, K_COLUMNS, interval_cells
from mirex_sim.evaluation.reports.table import Cell, Table, number, share
from mirex_sim.evaluation.scoring import HEADLINE_K, KS, Evaluation
from mirex_sim.evaluation.significance import ALPHA, Significance
from mirex_sim.formats.evaluator_report import EvaluatorReport

HEADLINE = f"Artist-filtered genre precision at {HEADLINE_K}"


def overview_tables(result: Comparison) -> list[Table]:
    """The objective figures of all systems of the collection, best first."""
    systems: list[Evaluation | EvaluatorReport] = [*result.systems.values(), *result.reports]
    ranked = _best_first(systems)
    slips = ""
    if result.reports and not any(system.as_mirex for system in result.systems.values()):
        slips = "Beyond k = 5, reports carry the evaluator's slips; --as-mirex repeats them."
    by_k: list[list[Cell]] = [
        [system.name, *(share(_figure(system, "filtered_genre_precision", k)) for k in KS)]
        for system in ranked
    ]
    by_k_title = "Artist-filtered genre precision by k"
    return [_overview("Systems", ranked), Table(by_k_title, ["System", *K_COLUMNS], by_k, slips)]


def other_report_tables(result: Comparison) -> list[Table]:
    tables = []
    for group in result.other_reports:
        title = f"Reports on a collection where chance is {group[0].random_baseline['genre']:.3%}"
        table = _overview(title, _best_first(group))
        apart = " Its labels differ from those of every other table, so it is ranked apart."
        tables.append(table._replace(note=table.note + apart))
    return tables


def significance_table(title: str, test: Significance, unit: str = "queries") -> Table:
    places = {name: place for place, name in enumerate(test.mean_ranks, 1)}
    rows: list[list[Cell]] = []
    for name, rank in test.mean_ranks.items():
        beaten = [places[p.worse] for p in test.pairs if p.significant and p.better == name]
        # Ranks are sorted, so whoever is beaten, all after them are too.
        span = " to ".join(f"#{place}" for place in sorted({*beaten[:1], *beaten[-1:]}))
        rows.append([name, f"#{places[name]}", number(rank), span or "none"])
    columns = ["System", "Place", "Mean rank", "Significantly ahead of"]
    return Table(f"Significance: {title}", columns, rows, _verdict(test, unit))


def _verdict(test: Significance, unit: str) -> str:
    text = f"{test.test} test over {test.samples:,} {unit}: "
    text += f"statistic {test.statistic:,.2f}, p = {test.p_value:.2g}. "
    if test.critical_difference is not None:
        text += f"Tukey-Kramer's critical difference is {test.critical_difference:.3f}. "
    if not any(pair.significant for pair in test.pairs):
        return text + f"No difference is significant at the {ALPHA} level."
    if len(test.leading_group) == 1:
        return text + f"{test.leading_group[0]} leads, significantly at the {ALPHA} level."
    return text + f"The first {len(test.leading_group)} cannot be told apart at the {ALPHA} level."


def _figure(system: Evaluation | EvaluatorReport, name: str, k: int = HEADLINE_K) -> float | None:
    figures = vars(system) if isinstance(system, Evaluation) else system.figures
    return figures.get(name, {}).get(k)


def _best_first(
    systems: Sequence[Evaluation | EvaluatorReport],
) -> list[Evaluation | EvaluatorReport]:
    return sorted(systems, key=lambda system: -(_figure(system, "filtered_genre_precision") or 0))


def _overview(title: str, systems: Sequence[Evaluation | EvaluatorReport]) -> Table:
    rows: list[list[Cell]] = []
    for system in systems:
        interval = index = None
        if isinstance(system, Evaluation):
            interval = system.filtered_genre_precision_interval[HEADLINE_K]
            index = system.goodman_kruskal
        rows.append(
            [
                system.name,
                share(_figure(system, "filtered_genre_precision")),
                *interval_cells(interval),
                share(_figure(system, "genre_precision")),
                share(_figure(system, "knn_accuracy", 1)),
                number(_figure(system, "hubness")),
                share(_figure(system, "never_similar")),
                number(index, ".3f"),
            ]
        )
    columns = [
        "System",
        "Precision",
        "Low",
        "High",
        "Unfiltered",
        "1-NN",
        "Hubness",
        "Orphans",
        "G-K",
    ]
    note = (
        f"At k = {HEADLINE_K}: genre precision with the artist filter, its interval, and without; "
        f"hubness; and tracks that are never similar. G-K is Goodman-Kruskal. {INTERVAL_NOTE}"
    )
    return Table(title, columns, rows, note)
