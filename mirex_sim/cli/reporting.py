"""The options that `evaluate`, `compare` and `pool` share, and the writing of reports."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from mirex_sim.formats.files import check_output

if TYPE_CHECKING:
    import pandas as pd

    from mirex_sim.evaluation.reports.contents import Reportable

LABELS = typer.Option(
    "--labels",
    metavar="LABELS",
    help="A CSV or TSV of path, genre and maybe artist and album; or a folder of genre folders.",
)
LabelColumns = Annotated[
    str | None,
    typer.Option(metavar="NAMES", help="Columns of labels without a header, as path,artist,genre."),
]
AsMirex = Annotated[
    bool, typer.Option("--as-mirex", help="Repeat the slips and search limit of MIREX's evaluator.")
]
Json = Annotated[bool, typer.Option("--json", help="Print all figures as JSON instead of tables.")]
Html = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a page with charts.")]
Csv = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the tables as CSV.")]
Latex = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the tables as LaTeX.")]


class Outputs(NamedTuple):
    json: bool
    html: Path | None
    csv: Path | None
    latex: Path | None

    def check(self, inputs: Iterable[Path | None]) -> None:
        sources = list(filter(None, inputs))
        paths = list(filter(None, (self.html, self.csv, self.latex)))
        if len(set(map(os.path.realpath, paths))) < len(paths):
            raise typer.BadParameter("--html, --csv and --latex each need a file of their own")
        for path in paths:
            check_output(path, sources)

    def write(self, result: "Reportable") -> None:
        from mirex_sim.evaluation import reports

        writers = (reports.write_html, reports.write_csv, reports.write_latex)
        for path, write in zip((self.html, self.csv, self.latex), writers, strict=True):
            if path:
                write(result, path)
        if self.json:
            print(reports.to_json(result))
        else:
            reports.print_tables(result)


def load_labels(path: Path, columns: str | None) -> "pd.DataFrame":
    from mirex_sim.formats.labels import read_labels

    return read_labels(path, columns=columns.split(",") if columns else None)
