"""What a report says, and in which order, whatever it is rendered as."""

from typing import NamedTuple

from mirex_sim.evaluation.comparison import Comparison
from mirex_sim.evaluation.reports import comparison_tables as tables
from mirex_sim.evaluation.reports.listening_tables import listening_sections
from mirex_sim.evaluation.reports.published_tables import published_tables
from mirex_sim.evaluation.reports.system_tables import (
    describe_collection,
    evaluation_tables,
    hubs_table,
)
from mirex_sim.evaluation.reports.table import Section, Table
from mirex_sim.evaluation.scoring import Evaluation

Reportable = Evaluation | Comparison


class Contents(NamedTuple):
    title: str
    subtitle: str
    notes: list[str]
    systems: list[Evaluation]
    objective: list[Section]
    listening: list[Section]
    past: list[Section]

    @property
    def tables(self) -> list[Table]:
        """For a report without charts. Only a lone system's hubs are listed there."""
        hubs = [hubs_table(s) for s in self.systems if s.hubs and len(self.systems) == 1]
        return [block.table for block in (*self.objective, *self.listening, *self.past)] + hubs


def contents(result: Reportable) -> Contents:
    if isinstance(result, Evaluation):
        headline, *others = evaluation_tables(result)
        blocks = [Section(headline, curves=True), *map(Section, others)]
        subtitle = f"A {result.form} matrix of {describe_collection(result)}"
        return Contents(result.name, subtitle, result.notes, [result], blocks, [], [])

    systems = list(result.systems.values())
    notes = list(dict.fromkeys(note for system in systems for note in system.notes))
    objective = []
    if systems:
        overview, by_k = tables.overview_tables(result)
        objective = [Section(overview), Section(by_k, curves=True)]
    if test := result.significance:
        unit = "artists" if result.per_artist else "queries"
        objective.append(Section(tables.significance_table(tables.HEADLINE, test, unit), test))
    if len(systems) > 1 and (untested := [s.name for s in systems if s.query_scores is None]):
        notes.append(f"Not tested for significance, for want of a top 5: {', '.join(untested)}.")

    listening = listening_sections(result)
    past = tables.other_report_tables(result)
    past += [table for entry in result.published for table in published_tables(entry)]
    subtitle = describe_collection(systems[0]) if systems else ""
    return Contents(
        "Systems compared", subtitle, notes, systems, objective, listening, list(map(Section, past))
    )
