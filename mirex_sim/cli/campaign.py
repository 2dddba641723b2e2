"""The command that runs a whole evaluation."""

from pathlib import Path
from typing import Annotated

import typer

from mirex_sim.cli import options
from mirex_sim.cli.console import ConsoleProgress


def campaign(
    file: Annotated[
        str,
        typer.Argument(
            metavar="CAMPAIGN.yaml",
            help="A campaign file; or a paper's experiment, mutual-proximity or ensemble-features.",
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="FOLDER", help="A new folder, or an earlier call's to resume.")
    ],
    lists: Annotated[
        list[Path] | None,
        typer.Option("--list", metavar="LIST", help="A further collection. Repeat it for several."),
    ] = None,
    labels: Annotated[
        list[Path] | None,
        typer.Option("--labels", metavar="LABELS", help="The labels of each --list, in order."),
    ] = None,
    mirex_audio: Annotated[
        bool | None,
        typer.Option(
            "--mirex-audio/--no-mirex-audio",
            help="Hand out 30 s, 22,050 Hz mono WAV under names that reveal nothing.",
            show_default="as the file says",
        ),
    ] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Also run again what failed.")] = False,
    scratch: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="Where scratch folders are made.", show_default="the system's"
        ),
    ] = None,
) -> None:
    """Run every submission on every collection, and write a site of the results.

    Submissions run with your rights: this is not a sandbox.
    """
    if len(lists or ()) != len(labels or ()):
        raise typer.BadParameter("give one --labels for each --list")
    from mirex_sim.evaluation.reports.text import print_tables
    from mirex_sim.jobs.campaign import folder, run_campaign
    from mirex_sim.jobs.campaign.site import summary

    pairs = zip(_names(lists or []), lists or [], labels or [], strict=True)
    results = run_campaign(
        file,
        out,
        collections={name: {"list": tracks, "labels": truth} for name, tracks, truth in pairs},
        mirex_audio=mirex_audio,
        retry=retry,
        scratch=scratch,
        progress=ConsoleProgress(),
    )
    print_tables(summary(results, whole=True))
    print(f"\nOpen {out / folder.INDEX} in a browser.")
    if any(run.status != "done" or run.missing_tracks for run in results.runs):
        raise typer.Exit(options.SOME_TRACKS_FAILED)


def _names(lists: list[Path]) -> list[str]:
    """Each collection is named after its list, or after the lists' folders if names repeat."""
    paths = [path.resolve() for path in lists]
    for names in ([path.stem for path in paths], [path.parent.name for path in paths]):
        if len(set(names)) == len(names):
            return names
    return [f"{path.stem} {number}" for number, path in enumerate(paths, 1)]
