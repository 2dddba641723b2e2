from pathlib import Path
from typing import Annotated

import typer

from mirex_sim.errors import FormatError


def validate(
    matrix: Annotated[Path, typer.Argument(metavar="MATRIX", help="A full or sparse matrix.")],
    track_list: Annotated[
        Path | None,
        typer.Option("--list", metavar="LIST", help="The tracks that it should have."),
    ] = None,
) -> None:
    """Check a matrix against the MIREX contract, and name the line and cause of each fault."""
    from mirex_sim.evaluation import validation
    from mirex_sim.formats.lists import read_list
    from mirex_sim.formats.matrices import FullMatrix

    tracks = [entry.name for entry in read_list(track_list)] if track_list else None
    result = validation.validate(matrix, tracks)
    for finding in sorted(result.findings.values(), key=lambda finding: not finding.is_error):
        level = "error" if finding.is_error else "warning"
        for line, text in finding.cases:
            print(f"{level}: {FormatError(matrix, text, line)}")
        if more := finding.count - len(finding.cases):
            print(f"  and {more:,} more like it")
    if not result.valid or result.matrix is None:
        raise FormatError(matrix, "not valid")
    form = "full" if isinstance(result.matrix, FullMatrix) else "sparse"
    print(f"{matrix}: a valid {form} matrix of {len(result.matrix.tracks):,} tracks")
