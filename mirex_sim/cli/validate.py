"""The `validate` command."""

from pathlib import Path
from typing import Annotated

import typer

from mirex_sim.cli.console import with_options
from mirex_sim.errors import FormatError


def validate(
    matrix: Annotated[
        Path, typer.Argument(metavar="MATRIX", help="A full, sparse or .npz matrix.")
    ],
    track_list: Annotated[
        Path | None,
        typer.Option("--list", metavar="LIST", help="The tracks that it should have."),
    ] = None,
    queries_only: Annotated[
        bool, typer.Option("--queries-only", help="Allow tracks without a row, as for cover songs.")
    ] = False,
) -> None:
    """Check a matrix against the MIREX contract, and name the line and cause of each fault."""
    from mirex_sim.evaluation import validation
    from mirex_sim.formats.lists import read_list
    from mirex_sim.formats.matrices import SparseMatrix

    tracks = [entry.name for entry in read_list(track_list)] if track_list else None
    result = validation.validate(matrix, tracks, queries_only=queries_only)
    for finding in sorted(result.findings.values(), key=lambda finding: not finding.is_error):
        level = "error" if finding.is_error else "warning"
        for line, text in finding.cases:
            print(f"{level}: {FormatError(matrix, with_options(text), line)}")
        if more := finding.count - len(finding.cases):
            print(f"  and {more:,} more like it")
    if not result.valid or result.matrix is None:
        raise FormatError(matrix, "not valid")
    form = "sparse" if isinstance(result.matrix, SparseMatrix) else "full"
    print(f"{matrix}: a valid {form} matrix of {len(result.matrix.tracks):,} tracks")
