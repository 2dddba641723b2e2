"""The commands that make matrices."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mirex_sim._runtime.startup import import_lean
from mirex_sim.cli import options
from mirex_sim.cli.console import ConsoleProgress

if TYPE_CHECKING:
    from mirex_sim.jobs.pipeline import Outcome

log = logging.getLogger(__name__)


def run(
    scratch: options.Scratch,
    tracks: options.List,
    out: options.Out,
    system: options.SystemName = "ensemble",
    mp: options.Mp = None,
    sparse: Annotated[
        int | None, typer.Option(min=1, metavar="K", help="Write only each track's K nearest.")
    ] = None,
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
    import_lean()
    from mirex_sim import Execution
    from mirex_sim.jobs import pipeline

    outcome = pipeline.run(
        scratch,
        tracks,
        out,
        system=system,
        mp=mp,
        sparse=sparse,
        on_error=on_error,
        execution=Execution(jobs=jobs, scheduler=scheduler, engine=engine, timeout=timeout),
        progress=ConsoleProgress(),
    )
    if outcome.failures:
        fate = "padded" if on_error == "pad" else "left out"
        log.warning("the tracks that were %s are in %s%s", fate, out, pipeline.FAILURES_SUFFIX)
    _finish(f"wrote {out}", outcome)


def extract(
    scratch: options.Scratch,
    tracks: options.List,
    system: options.SystemName = "ensemble",
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    engine: options.Engine = "batched",
    timeout: options.Timeout = 60,
    # Labs give both calls of the two-call form the same options.
    mp: Annotated[bool, typer.Option("--mp/--no-mp", hidden=True)] = False,
    sparse: Annotated[int | None, typer.Option(hidden=True)] = None,
    on_error: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    """Analyse what is new in LIST and keep its features in SCRATCH."""
    from mirex_sim import Execution
    from mirex_sim.jobs import pipeline

    for name, value in {"--mp": mp, "--sparse": sparse, "--on-error": on_error}.items():
        if value:
            log.info("%s has no effect on extraction; give it when writing the matrix", name)
    execution = Execution(jobs=jobs, scheduler=scheduler, engine=engine, timeout=timeout)
    outcome = pipeline.extract(
        scratch, tracks, system=system, execution=execution, progress=ConsoleProgress()
    )
    _finish(f"features are in {scratch}", outcome)


def rescale(
    matrix: Annotated[Path, typer.Argument(metavar="MATRIX", help="Any system's full matrix.")],
    out: options.Out,
) -> None:
    """Apply Mutual Proximity to a full matrix."""
    from mirex_sim.jobs import pipeline

    pipeline.rescale(matrix, out, progress=ConsoleProgress())
    log.info("wrote %s", out)


def show_system(name: Annotated[str, typer.Argument(help="ensemble, gaussian or fusion.")]) -> None:
    """Print a packaged system's YAML, to copy and change."""
    from mirex_sim.formats.files import read_lines
    from mirex_sim.systems.loader import system_path

    for _, line in read_lines(system_path(name)):
        print(line)


def _finish(result: str, outcome: "Outcome") -> None:
    failed = len(outcome.failures)
    reused = outcome.listed - outcome.analysed - failed
    log.info("%s: %d analysed, %d reused, %d failed", result, outcome.analysed, reused, failed)
    if failed:
        raise typer.Exit(options.SOME_TRACKS_FAILED)
