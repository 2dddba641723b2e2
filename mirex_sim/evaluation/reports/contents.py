"""What a report says, and in which order, whatever it is rendered as."""

from collections.abc import Sequence
from typing import NamedTuple

from mirex_sim.evaluation.comparison import Comparison
from mirex_sim.evaluation.figures import Evaluation
from mirex_sim.evaluation.reports import comparison_tables, findings, system_tables, truth_tables
from mirex_sim.evaluation.reports.listening_tables import listening_finding, listening_sections
from mirex_sim.evaluation.reports.published_tables import published_table
from mirex_sim.evaluation.reports.ranking_tables import ranked_figures, ranking_sections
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


def contents(result: Reportable | Contents) -> Contents:
    """The report on an evaluation or a comparison. One that is ready is handed back."""
    if isinstance(result, Contents):
        return result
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
        figures = ranked_figures(result, ranking, headlines)
        measure = findings.in_sentence(ranking.measure)
        objective += ranking_sections(result, truth, figures, systems)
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
        finding=" ".join(filter(None, [listening_finding(result), *found]))
        or _lesser_finding(result, systems),
        notes=list(dict.fromkeys(notes)),
        key_figures=[],
        systems=systems,
        objective=objective,
        listening=listening_sections(result),
        past=list(map(Section, past)),
        about=[Section(system_tables.files_table(systems))] if systems else [],
    )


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
