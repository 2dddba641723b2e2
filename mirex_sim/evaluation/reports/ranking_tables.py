"""One ranking of a comparison: its figures, with their places and their test."""

from collections.abc import Mapping, Sequence

from mirex_sim.evaluation.comparison import Comparison
from mirex_sim.evaluation.figures import Evaluation, Headline, Truth
from mirex_sim.evaluation.ranking import Ranking
from mirex_sim.evaluation.reports import comparison_tables, findings, truth_tables
from mirex_sim.evaluation.reports.table import Number, Section


def ranked_figures(
    result: Comparison, ranking: Ranking, headlines: Mapping[str, Headline]
) -> dict[str, Number]:
    """The figure of each system that has a place, in the report's order."""
    k = result.systems[next(iter(headlines))].headline_k
    figures = {report.name: comparison_tables.precision(report, k) for report in result.reports}
    figures |= {name: findings.headline_figure(h, h.value) for name, h in headlines.items()}
    return {name: figures[name] for name in result.order if ranking.places.get(name)}


def ranking_sections(
    result: Comparison, truth: Truth, figures: Mapping[str, Number], systems: Sequence[Evaluation]
) -> list[Section]:
    """The figures by one kind of ground truth, with their places and their test."""
    if truth == "genre":
        entrants = result.systems | {report.name: report for report in result.reports}
        sections = comparison_tables.genre_sections([entrants[name] for name in result.order])
    else:
        sections = truth_tables.SECTIONS[truth](systems)
    ranking = result.rankings[truth]
    sections[0] = Section(comparison_tables.with_places(sections[0].table, ranking.places))
    if test := ranking.significance:
        table = comparison_tables.significance_table(ranking.measure, test, ranking.unit, figures)
        note = " ".join([table.note, *_intervals_against_test(result, truth)])
        sections.append(Section(table._replace(note=note), test))
    return sections


def _intervals_against_test(result: Comparison, truth: Truth) -> list[str]:
    """Why the intervals, as a table or a chart shows them, may seem to say other than the test."""
    test, sentences = result.rankings[truth].significance, {}
    for pair in test.pairs if test else ():
        first, second = (result.systems[name].headlines[truth] for name in pair[:2])
        if not first.interval or not second.interval:
            continue
        (_, high), (low, _) = sorted([first.interval, second.interval])
        both = f"The intervals of {pair.better} and {pair.worse}"
        if pair.significant and low <= high:
            sentences[True] = (
                f"{both} overlap, yet the two differ: an interval is of one system alone, while "
                f"the test sets them against each other on the same {result.rankings[truth].unit}."
            )
        elif not pair.significant and low > high:
            sentences[False] = (
                f"{both} lie apart, yet the test does not part the two: it goes by ranks, not by "
                "the size of a lead, and allows for every pair that is compared."
            )
    return list(sentences.values())
