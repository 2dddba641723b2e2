from pathlib import Path
from typing import Annotated

import typer

from mirex_sim.cli import reporting


def pool(
    matrices: Annotated[list[Path], typer.Argument(metavar="MATRIX...", help="The systems.")],
    labels: Annotated[Path, reporting.LABELS],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="A new or empty folder.")],
    label_columns: reporting.LabelColumns = None,
    queries: Annotated[int, typer.Option(min=1, help="How many, over all genres.")] = 100,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the queries and the order.")] = 0,
    audio: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Look for the audio here, by name.")
    ] = None,
) -> None:
    """Prepare a blind listening test, as a folder with a page that works offline."""
    from mirex_sim.evaluation.grading_folder import check_folder, write_folder
    from mirex_sim.evaluation.pool import draw_pool

    check_folder(out)
    table = reporting.load_labels(labels, label_columns)
    drawn = draw_pool(matrices, table, queries=queries, seed=seed)
    homes = [path.parent for path in (labels, *matrices)]
    page = write_folder(drawn, out, homes=homes, search=audio)
    print(f"{len(drawn.pairs):,} pairs to grade. Open {page} in a browser.")
