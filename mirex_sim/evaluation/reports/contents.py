"""What a report says, and in which order, whatever it is rendered as."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mirex_sim.evaluation.comparison import Comparison
from mirex_sim.evaluation.figures import Evaluation, Headline, Truth
from mirex_sim.evaluation.ranking import Ranking
from mirex_sim.evaluation.reports import comparison_tables, findings, system_tables, truth_tables
from mirex_sim.evaluation.reports.listening_tables import listening_sections
from mirex_sim.evaluation.reports.published_tables import published_table
from mirex_sim.evaluation.reports.table import Number, Section, Table, number, ratio, share

Reportable = Evaluation | Comparison

_NOTHING_OF_OURS = "This report lists past results, and ranks no system of yours."


class Contents(NamedTuple):
    """A report: its finding first, then what qualifies it, then the tables."""

    title: str
    subtitle: str
    finding: str
    notes: list[str]  # what was left out comes first
    key_figures: list[tuple[str, Number]]  # of a lone system
    systems: list[Evaluation]  # best first: the order of every table, legend and section
    objective: list[Section]
    listening: list[Section]
    past: list[Section]
    about: list[Section]

    @property
    def tables(self) -> list[Table]:
        """For a report without charts. Only a lone system's hubs are listed there."""
        lone = self.systems if len(self.systems) == 1 else []
        return [
            *(section.table for section in (*self.objective, *self.listening, *self.past)),
            *(system_tables.hubs_table(system) for system in lone if system.hubs),
            *(section.table for section in self.about),
        ]


def contents(result: Reportable) -> Contents:
    """The report on an evaluation or a comparison."""
    return _of_system(result) if isinstance(result, Evaluation) else _of_comparison(result)


def _of_system(system: Evaluation) -> Contents:
    k = system.headline_k
    key_figures = [
        *((h.title, findings.headline_figure(h, h.value)) for h in system.headlines.values()),
        ("1-NN accuracy", share(system.knn_accuracy.get(1))),
        (f"Hubness at {k}", number(system.hubness[k])),
        ("Goodman-Kruskal index", ratio(system.goodman_kruskal)),
    ]
    objective = [
        *system_tables.genre_sections(system),
        *truth_tables.lone_sections(system),
        *system_tables.structure_sections(system),
    ]
    if system.duplicates:
        objective.append(Section(system_tables.duplicates_table(system)))
    return Contents(
        title=system.name,
        subtitle=f"A {system.form} matrix of {system_tables.describe_collection(system)}",
        finding=findings.system_sentence(system),
        notes=[*map(str, system.left_out), *system.notes],
        key_figures=[(name, figure) for name, figure in key_figures if figure.value is not None],
        systems=[system],
        objective=objective,
        listening=[],
        past=[],
        about=[Section(system_tables.files_table([system]))],
    )


def _of_comparison(result: Comparison) -> Contents:
    systems = [result.systems[name] for name in result.order if name in result.systems]
    notes = [*map(str, result.left_out), *(note for system in systems for note in system.notes)]
    objective, found = [], []
    for truth, ranking in result.rankings.items():
        headlines = {system.name: system.headlines[truth] for system in systems}
        figures = _ranked_figures(result, ranking, headlines)
        measure = findings.in_sentence(ranking.measure)
        objective += _ranking_sections(result, truth, figures, systems)
        found.append(findings.lead_sentence(measure, figures, ranking.significance))
        for name, headline in headlines.items():
            if ranking.places[name] is None and len(ranking.places) > 1:
                why = "has no figure" if headline.value is None else "was scored on other tracks"
                notes.append(f"{name} {why} for {measure}, so it has no place and is not tested.")
    if "genre" not in result.rankings and any(system.hubs for system in systems):
        objective.append(Section(comparison_tables.hubness_table(systems)))
    if len(result.order) == 1 and result.rankings:
        found = [findings.system_sentence(systems[0])]

    past = [comparison_tables.other_reports_table(group) for group in result.other_reports]
    past += map(published_table, result.published)
    largest = max(systems, key=lambda system: system.tracks, default=None)
    return Contents(
        title="Systems compared",
        subtitle=system_tables.describe_collection(largest) if largest else "",
        finding=" ".join(filter(None, found)) or _lesser_finding(result, systems),
        notes=list(dict.fromkeys(notes)),
        key_figures=[],
        systems=systems,
        objective=objective,
        listening=listening_sections(result),
        past=list(map(Section, past)),
        about=[Section(system_tables.files_table(systems))] if systems else [],
    )


def _ranked_figures(
    result: Comparison, ranking: Ranking, headlines: Mapping[str, Headline]
) -> dict[str, Number]:
    """The figure of each system that has a place, in the report's order."""
    k = result.systems[next(iter(headlines))].headline_k
    figures = {report.name: comparison_tables.precision(report, k) for report in result.reports}
    figures |= {name: findings.headline_figure(h, h.value) for name, h in headlines.items()}
    return {name: figures[name] for name in result.order if ranking.places.get(name)}


def _ranking_sections(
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


def _lesser_finding(result: Comparison, systems: Sequence[Evaluation]) -> str:
    """What there is to say when no ground truth ranks our systems."""
    if result.rankings:
        return "No system has a figure to be ranked by; the notes say why."
    if systems:
        return findings.hubness_sentence(systems)
    reports = result.other_reports[0] if result.other_reports else []
    figures = {report.name: comparison_tables.precision(report) for report in reports}
    measure = "artist-filtered genre precision at 5"
    return findings.lead_sentence(measure, figures, None) or _NOTHING_OF_OURS
