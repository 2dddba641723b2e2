"""The `compare` command."""

from pathlib import Path
from typing import Annotated

import typer

from mirex_sim.cli import reporting


def compare(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="MATRIX...",
            help="Matrices, and past results: report.txt, fine_scores.csv, cat_scores.csv, "
            "summary_evalutron.csv or runs.",
        ),
    ] = None,
    labels: reporting.Labels = None,
    label_columns: reporting.LabelColumns = None,
    tags: reporting.Tags = None,
    cliques: reporting.Cliques = None,
    triplets: reporting.Triplets = None,
    k: reporting.Ks = None,
    judgments: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Listeners' grades. Repeat it for several files."),
    ] = None,
    fine_scale: Annotated[
        int | None,
        typer.Option(metavar="TOP", help="The top of FINE in the files: 100, or 10 as in 2006."),
    ] = None,
    past: Annotated[bool, typer.Option("--past", help="List the published figures.")] = False,
    collection: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Set the systems beside this collection of --past."),
    ] = None,
    per_artist: Annotated[
        bool, typer.Option("--per-artist", help="Test significance over artists, not queries.")
    ] = False,
    similarities: reporting.Similarities = False,
    as_mirex: reporting.AsMirex = False,
    json: reporting.Json = False,
    html: reporting.Html = None,
    csv: reporting.Csv = None,
    latex: reporting.Latex = None,
) -> None:
    """Set systems side by side, and say which differences are significant."""
    if not (files or past or collection):
        raise typer.BadParameter("name at least one matrix, or give --past")
    import pandas as pd

    from mirex_sim import evaluation
    from mirex_sim.formats.grades import read_judgments

    truth = reporting.GroundTruth(labels, label_columns, tags, cliques, triplets, k)
    outputs = reporting.Outputs(json, html, csv, latex)
    outputs.check([*(files or []), *(judgments or []), *truth.files])
    grades = [read_judgments(path, fine_scale=fine_scale) for path in judgments or ()]
    result = evaluation.compare(
        files or [],
        **truth.read(),
        judgments=pd.concat(grades) if grades else None,
        fine_scale=fine_scale,
        past=past,
        collection=collection,
        similarities=similarities,
        as_mirex=as_mirex,
        per_artist=per_artist,
    )
    outputs.write(result)
