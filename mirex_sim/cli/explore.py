from pathlib import Path
from typing import Annotated

import typer

from mirex_sim.cli import reporting
from mirex_sim.cli.console import ConsoleProgress


def explore(
    matrices: Annotated[
        list[Path],
        typer.Argument(metavar="MATRIX...", help="The systems. The first lays out the map."),
    ],
    out: Annotated[
        Path, typer.Option(metavar="FOLDER", help="A new or empty folder, or an earlier one.")
    ],
    labels: reporting.Labels = None,
    label_columns: reporting.LabelColumns = None,
    audio: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Look for the audio here, by name.")
    ] = None,
    excerpts: Annotated[
        bool, typer.Option("--excerpts", help="Copy 30 s of each track into the folder, as MP3.")
    ] = False,
    neighbours: Annotated[int, typer.Option(min=1, help="How many to list for a track.")] = 10,
    similarities: reporting.Similarities = False,
) -> None:
    """Write a page on which to hear each system's neighbours, side by side."""
    from mirex_sim.jobs.explore import explore as write_page

    page = write_page(
        matrices,
        reporting.load_labels(labels, label_columns) if labels else None,
        out=out,
        homes=[path.parent for path in labels or []],
        audio=audio,
        excerpts=excerpts,
        neighbours=neighbours,
        similarities=similarities,
        progress=ConsoleProgress(),
    )
    print(f"Open {page} in a browser.")
