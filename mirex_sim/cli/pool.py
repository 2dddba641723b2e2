from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mirex_sim.cli import reporting

if TYPE_CHECKING:
    from mirex_sim.evaluation.alignment import MatrixSources


def pool(
    matrices: Annotated[
        list[Path],
        typer.Argument(metavar="MATRIX...", help="The systems, or a campaign's folder."),
    ],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="A new or empty folder.")],
    labels: reporting.Labels = None,
    label_columns: reporting.LabelColumns = None,
    queries: Annotated[int, typer.Option(min=1, help="How many, over all genres.")] = 100,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the queries and the order.")] = 0,
    audio: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Look for the audio here, by name.")
    ] = None,
    collection: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which of a campaign's collections.")
    ] = None,
    similarities: reporting.Similarities = False,
) -> None:
    """Prepare a blind listening test, as a folder with a page that works offline."""
    from mirex_sim.evaluation.grading_folder import write_folder
    from mirex_sim.evaluation.pool import draw_pool
    from mirex_sim.formats.output_folders import check_output_folder

    check_output_folder(out)
    systems = _systems(matrices, collection)
    table = reporting.load_labels(labels, label_columns) if labels else None
    drawn = draw_pool(systems, table, queries=queries, seed=seed, similarities=similarities)
    homes = [path.parent for path in (*(labels or []), *matrices)]
    page = write_folder(drawn, out, homes=homes, search=audio)
    print(f"{len(drawn.pairs):,} pairs to grade. Open {page} in a browser.")


def _systems(paths: list[Path], collection: str | None) -> "MatrixSources":
    from mirex_sim.jobs.campaign.folder import finished_matrices

    if len(paths) == 1 and paths[0].is_dir():
        return finished_matrices(paths[0], collection)
    if collection:
        raise typer.BadParameter("--collection goes with a campaign's folder, given by itself")
    return paths
