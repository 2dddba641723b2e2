"""The `evaluate` command."""

from pathlib import Path
from typing import Annotated

import typer

from mirex_sim.cli import reporting


def evaluate(
    matrix: Annotated[
        Path, typer.Argument(metavar="MATRIX", help="A full or sparse matrix, or an .npz.")
    ],
    labels: reporting.Labels = None,
    label_columns: reporting.LabelColumns = None,
    tags: reporting.Tags = None,
    cliques: reporting.Cliques = None,
    triplets: reporting.Triplets = None,
    k: reporting.Ks = None,
    similarities: reporting.Similarities = False,
    as_mirex: reporting.AsMirex = False,
    json: reporting.Json = False,
    html: reporting.Html = None,
    csv: reporting.Csv = None,
    latex: reporting.Latex = None,
) -> None:
    """Score any system's matrix by genres, tags, cover songs or triplets, and find its hubs."""
    from mirex_sim import evaluation

    truth = reporting.GroundTruth(labels, label_columns, tags, cliques, triplets, k)
    outputs = reporting.Outputs(json, html, csv, latex)
    outputs.check([matrix, *truth.files])
    outputs.write(
        evaluation.evaluate(matrix, **truth.read(), similarities=similarities, as_mirex=as_mirex)
    )
