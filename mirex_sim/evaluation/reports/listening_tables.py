"""The tables of listening tests."""

from collections.abc import Sequence
from dataclasses import replace

from mirex_sim.evaluation.comparison import Comparison
from mirex_sim.evaluation.listeners import Agreement, Listener
from mirex_sim.evaluation.listening import MIN_GRADED, ListeningTest
from mirex_sim.evaluation.omissions import counted
from mirex_sim.evaluation.ranking import Ranking
from mirex_sim.evaluation.reports.comparison_tables import significance_table, with_places
from mirex_sim.evaluation.reports.findings import lead_sentence
from mirex_sim.evaluation.reports.table import (
    Cell,
    Number,
    Section,
    Table,
    count,
    number,
    share,
)
from mirex_sim.formats.grades import SCALES

_FORMATS = {"fine": ".3f", "broad": ".4f"}
_MEANINGS = {
    "fine": "FINE is how similar listeners found a system's top 5, from 0 to 100.",
    "broad": "BROAD is whether listeners found a system's top 5 not (0), somewhat (1) or very (2) "
    "similar.",
}


def listening_finding(result: Comparison) -> str:
    """What the first listening test found, in a sentence. Empty if there is none."""
    if not result.listening_tests:
        return ""
    test = result.listening_tests[0]
    if not any(test.places.values()):
        most = max(system.graded for system in test.systems)
        return (
            f"The listening test ranks no system: that needs grades for {MIN_GRADED:.0%} of its "
            f"candidates, and the most that any has is {most:.1%}."
        )
    lead = lead_sentence(f"mean {test.scale.upper()}", _ranked_means(test), test.significance)
    if test.all_queries:
        return lead
    return f"{lead} That rests on {counted(test.queries, 'query')}; the test may have had more."


def listening_sections(result: Comparison) -> list[Section]:
    """All that a report says of listeners' grades."""
    sections = []
    for graded in (_in_report_order(test, result) for test in result.listening_tests):
        sections.append(Section(_systems_table(graded, result)))
        if test := graded.significance:
            title = f"{graded.scale.upper()} ({graded.source})"
            table = significance_table(title, test, figures=_ranked_means(graded))
            sections.append(Section(table, test))
    if result.listeners:
        sections.append(Section(_listeners_table(result.listeners, result.listener_agreements)))
    if result.listener_agreements:
        sections.append(Section(_agreement_table(result.listener_agreements)))
    return sections + [Section(_summary_table(*summary)) for summary in result.summaries.items()]


def _in_report_order(test: ListeningTest, result: Comparison) -> ListeningTest:
    """The test, with its systems in the order of the report's first ranking that has them all."""
    rankings: list[Ranking | ListeningTest] = [*result.rankings.values(), *result.listening_tests]
    order = next(list(each.places) for each in rankings if test.places.keys() <= each.places.keys())
    return replace(test, systems=sorted(test.systems, key=lambda system: order.index(system.name)))


def _ranked_means(test: ListeningTest) -> dict[str, Number]:
    return {s.name: number(s.mean, _FORMATS[test.scale]) for s in test.systems if s.ranked}


def _systems_table(test: ListeningTest, result: Comparison) -> Table:
    scale = test.scale.upper()
    columns = ["System", f"Mean {scale}", "Graded"]
    rows: list[list[Cell]] = [
        [
            system.name,
            number(system.mean, _FORMATS[test.scale]),
            share(system.graded) if test.all_queries else _upper_bound(system.graded),
        ]
        for system in test.systems
    ]
    queries = counted(test.queries, "query")
    note = _MEANINGS[test.scale]
    if test.all_queries:
        note += f" Graded is the share of its candidates for {queries} with a grade."
    else:
        note += (
            " Graded is the share of its candidates with a grade. The files list only what was "
            f"graded, so the test may be unfinished: the other figures cover their {queries}."
        )
    if any(system.graded < 1 for system in test.systems):
        columns += ["At least", "At most"]
        for row, system in zip(rows, test.systems, strict=True):
            row += [number(system.lowest), number(system.highest)]
        note += (
            " A mean covers the graded candidates only; the bounds give the others the lowest and "
            f"the highest grade. A system needs {MIN_GRADED:.0%} graded to have a place."
        )
    if any(result.genre_shares.get(system.name) is not None for system in test.systems):
        columns.append("Same genre")
        for row, system in zip(rows, test.systems, strict=True):
            row.append(share(result.genre_shares.get(system.name)))
        note += " Same genre is the share of its candidates in their query's genre."
    return with_places(
        Table(f"Listening test, {scale} ({test.source})", columns, rows, note), test.places
    )


def _upper_bound(graded: float) -> Number:
    """The share of the whole pool, given the share for the queries that were begun."""
    return Number(None, "unknown" if graded == 1 else f"at most {share(graded).text}")


def _listeners_table(listeners: Sequence[Listener], agreements: Sequence[Agreement]) -> Table:
    rows: list[list[Cell]] = [
        [each.name, count(each.graded), count(each.asked), share(each.done)] for each in listeners
    ]
    note = "Done is the share of the pool's pairs that a listener has graded."
    if any(listener.asked is None for listener in listeners):
        note += " It is n/a for a file that does not list the whole pool."
    if len(listeners) > 1 and not agreements:
        note += " No two listeners graded the same pair, so their agreement is not known."
    return Table("Listeners", ["Listener", "Pairs graded", "Pairs asked", "Done"], rows, note)


def _agreement_table(agreements: Sequence[Agreement]) -> Table:
    rows: list[list[Cell]] = [
        [
            f"{each.first} and {each.second}",
            count(each.pairs),
            number(each.fine_correlation),
            number(each.fine_difference, ".1f"),
            share(each.same_broad),
        ]
        for each in agreements
    ]
    columns = ["Listeners", "Pairs", "FINE correlation", "FINE difference", "Same BROAD"]
    note = (
        "Over the pairs that both graded: Pearson's r of their FINE grades, the mean gap between "
        "those in points of 100, and the share of pairs with the same BROAD grade."
    )
    return Table("Agreement between listeners", columns, rows, note)


def _summary_table(source: str, means: dict[str, dict[str, float]]) -> Table:
    names = sorted(means, key=lambda name: [-(number(means[name][s]).value or 0) for s in SCALES])
    return Table(
        f"Listening test summary ({source})",
        ["System", *(f"Mean {scale.upper()}" for scale in SCALES)],
        [[name, *(number(means[name][scale], ".3f") for scale in SCALES)] for name in names],
        "A summary names no queries, so it is ranked apart and cannot be tested.",
    )
