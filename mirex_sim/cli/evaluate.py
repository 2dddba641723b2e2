from pathlib import Path
from typing import Annotated

import typer

from mirex_sim.cli import reporting


def evaluate(
    matrix: Annotated[Path, typer.Argument(metavar="MATRIX", help="A full or sparse matrix.")],
    labels: Annotated[Path, reporting.LABELS],
    label_columns: reporting.LabelColumns = None,
    as_mirex: reporting.AsMirex = False,
    json: reporting.Json = False,
    html: reporting.Html = None,
    csv: reporting.Csv = None,
    latex: reporting.Latex = None,
) -> None:
    """Score any system's matrix: MIREX's statistics, k-NN accuracy and hubness."""
    from mirex_sim import evaluation

    outputs = reporting.Outputs(json, html, csv, latex)
    outputs.check([matrix, labels])
    table = reporting.load_labels(labels, label_columns)
    outputs.write(evaluation.evaluate(matrix, table, as_mirex=as_mirex))
