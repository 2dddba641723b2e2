"""The `labels` command."""

from pathlib import Path
from typing import Annotated

import typer

from mirex_sim.cli import options
from mirex_sim.cli.console import ConsoleProgress
from mirex_sim.errors import FormatError
from mirex_sim.formats.files import check_output


def labels(
    tracks: options.List,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The CSV or .tsv to write.", show_default="standard output"
        ),
    ] = None,
) -> None:
    """Make a table of labels from the audio files' own genre, artist and album tags."""
    from mirex_sim.formats.tagged_labels import labels_from_tags, labels_text, write_labels

    if out:
        check_output(out, [tracks], kind="labels")
    table = labels_from_tags(tracks, progress=ConsoleProgress())
    if len(table.attrs["failures"]) == len(table):
        raise FormatError(tracks, "names no audio file that can be read")
    if out:
        write_labels(table, out)
    else:
        print(labels_text(table), end="")
    if table.attrs["failures"]:
        raise typer.Exit(options.SOME_TRACKS_FAILED)
