"""The tables of listening tests."""

from mirex_sim.evaluation.comparison import Comparison
from mirex_sim.evaluation.listening import MIN_GRADED, ListeningTest
from mirex_sim.evaluation.reports.comparison_tables import significance_table
from mirex_sim.evaluation.reports.table import Cell, Section, Table, number, share
from mirex_sim.formats.grades import SCALES


def listening_sections(result: Comparison) -> list[Section]:
    """All that a report says of listeners' grades."""
    sections = []
    for graded in result.listening_tests:
        sections.append(Section(listening_table(graded, result.genre_shares)))
        if test := graded.significance:
            title = f"{graded.scale.upper()} ({graded.source})"
            sections.append(Section(significance_table(title, test), test))
    return sections + [Section(summary_table(*summary)) for summary in result.summaries.items()]


def listening_table(test: ListeningTest, genre_shares: dict[str, float | None]) -> Table:
    scale = test.scale.upper()
    spec = ".3f" if test.scale == "fine" else ".4f"
    columns = ["System", f"Mean {scale}", "Graded"]
    rows: list[list[Cell]] = [[s.name, number(s.mean, spec), share(s.graded)] for s in test.systems]
    note = f"{test.queries:,} queries; {scale} runs from 0 to {SCALES[test.scale]}."
    if any(system.graded < 1 for system in test.systems):
        columns += ["At least", "At most", "Ranked"]
        for row, system in zip(rows, test.systems, strict=True):
            row += [number(system.lowest), number(system.highest), "yes" if system.ranked else "no"]
        note += (
            " A mean covers the graded candidates only; the bounds give the others the lowest and "
            f"the highest grade. A system needs {MIN_GRADED:.0%} graded to be ranked."
        )
    if any(genre_shares.get(system.name) is not None for system in test.systems):
        columns.append("Same genre")
        for row, system in zip(rows, test.systems, strict=True):
            row.append(share(genre_shares.get(system.name)))
    return Table(f"Listening test, {scale} ({test.source})", columns, rows, note)


def summary_table(source: str, means: dict[str, dict[str, float]]) -> Table:
    names = sorted(means, key=lambda name: -(number(means[name]["fine"]).value or 0))
    return Table(
        f"Listening test summary ({source})",
        ["System", *(f"Mean {scale.upper()}" for scale in SCALES)],
        [[name, *(number(means[name][scale], ".3f") for scale in SCALES)] for name in names],
        "A summary names no queries, so it is ranked apart and cannot be tested.",
    )
