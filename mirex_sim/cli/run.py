"""The commands that make matrices."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mirex_sim._runtime.startup import import_lean
from mirex_sim.cli import options
from mirex_sim.cli.console import ConsoleProgress

if TYPE_CHECKING:
    from mirex_sim import Outcome

log = logging.getLogger(__name__)


def run(
    scratch: options.Scratch,
    tracks: options.List,
    out: options.Out,
    system: options.SystemName = "ensemble",
    plugin: options.Plugin = None,
    only: options.Only = None,
    mp: options.Mp = None,
    sparse: Annotated[
        int | None, typer.Option(min=1, metavar="K", help="Write only each track's K nearest.")
    ] = None,
    approximate: options.Approximate = False,
    on_error: Annotated[
        Literal["skip", "fail", "pad"],
        typer.Option(help="Leave a bad track out, write nothing, or keep it far from all others."),
    ] = "skip",
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    engine: options.Engine = "batched",
    timeout: options.Timeout = 60,
) -> None:
    """Analyse what is new in LIST and write MIREX's distance matrix."""
    if approximate and not sparse:
        raise typer.BadParameter(
            "--approximate finds each track's nearest, and so needs --sparse K"
        )
    import_lean()
    from mirex_sim import Execution
    from mirex_sim.jobs import matrices

    outcome = matrices.run(
        scratch,
        tracks,
        out,
        system=options.chosen_system(system, plugin, only),
        mp=mp,
        sparse=sparse,
        approximate=approximate,
        on_error=on_error,
        execution=Execution(jobs=jobs, scheduler=scheduler, engine=engine, timeout=timeout),
        progress=ConsoleProgress(),
    )
    if outcome.failures:
        fate = "padded" if on_error == "pad" else "left out"
        log.warning("the tracks that were %s are in %s%s", fate, out, matrices.FAILURES_SUFFIX)
    finish(f"wrote {out}", outcome)


def extract(
    scratch: options.Scratch,
    tracks: options.List,
    system: options.SystemName = "ensemble",
    plugin: options.Plugin = None,
    only: options.Only = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    engine: options.Engine = "batched",
    timeout: options.Timeout = 60,
    # Labs give both calls of the two-call form the same options.
    mp: Annotated[bool, typer.Option("--mp/--no-mp", hidden=True)] = False,
    sparse: Annotated[int | None, typer.Option(hidden=True)] = None,
    approximate: Annotated[bool, typer.Option("--approximate", hidden=True)] = False,
    on_error: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    """Analyse what is new in LIST and keep its features in SCRATCH."""
    import_lean()
    from mirex_sim import Execution
    from mirex_sim.jobs import features

    unused = {"--mp": mp, "--sparse": sparse, "--approximate": approximate, "--on-error": on_error}
    for name, value in unused.items():
        if value:
            log.info("%s has no effect on extraction; give it when writing the matrix", name)
    execution = Execution(jobs=jobs, scheduler=scheduler, engine=engine, timeout=timeout)
    outcome = features.extract(
        scratch,
        tracks,
        system=options.chosen_system(system, plugin, only),
        execution=execution,
        progress=ConsoleProgress(),
    )
    finish(f"features are in {scratch}", outcome)


def rescale(
    matrix: Annotated[Path, typer.Argument(metavar="MATRIX", help="Any system's full matrix.")],
    out: options.Out,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="mp, mp-empirical, local, snn, pv, or a plug-in's.")
    ] = "mp",
    k: Annotated[
        int | None, typer.Option("-k", min=1, help="The length of snn's lists.", show_default="10")
    ] = None,
    plugin: options.Plugin = None,
    similarities: Annotated[
        bool, typer.Option("--similarities", help="Larger values in MATRIX mean nearer tracks.")
    ] = False,
) -> None:
    """Reduce the hubs of any full matrix, by Mutual Proximity or another method."""
    from mirex_sim.jobs import rescaling
    from mirex_sim.plugins.modules import offered_by
    from mirex_sim.rescaling import RESCALERS

    rescaler = RESCALERS.make(method, {"k": k} if k else {}, offered_by(plugin or []))
    rescaling.rescale(
        matrix, out, method=rescaler, similarities=similarities, progress=ConsoleProgress()
    )
    log.info("wrote %s", out)


def show_system(
    name: Annotated[str, typer.Argument(help="ensemble, neural, fusion or gaussian.")],
) -> None:
    """Print a packaged system's YAML, to copy and change."""
    from mirex_sim.formats.files import read_lines
    from mirex_sim.systems.loader import system_path

    for _, line in read_lines(system_path(name)):
        print(line)


def finish(result: str, outcome: "Outcome") -> None:
    """Say what became of the tracks, and end with the status that this calls for."""
    failed = len(outcome.failures)
    reused = outcome.listed - outcome.analysed - failed
    log.info("%s: %d analysed, %d reused, %d failed", result, outcome.analysed, reused, failed)
    if failed:
        raise typer.Exit(options.SOME_TRACKS_FAILED)
