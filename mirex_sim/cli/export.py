"""The `export` command."""

from pathlib import Path
from typing import Annotated

import typer

from mirex_sim._runtime.startup import import_lean
from mirex_sim.cli import options
from mirex_sim.cli.console import ConsoleProgress
from mirex_sim.cli.run import finish


def export(
    scratch: options.Scratch,
    tracks: options.List,
    out: Annotated[Path, typer.Argument(metavar="OUT.npz", help="The arrays to write.")],
    system: options.SystemName = "ensemble",
    plugin: options.Plugin = None,
    only: options.Only = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    engine: options.Engine = "batched",
    timeout: options.Timeout = 60,
) -> None:
    """Write the features of LIST as arrays: `names`, and one for each component."""
    import_lean()
    from mirex_sim import Execution
    from mirex_sim.jobs import features

    exported = features.export(
        scratch,
        tracks,
        out,
        system=options.chosen_system(system, plugin, only),
        execution=Execution(jobs=jobs, scheduler=scheduler, engine=engine, timeout=timeout),
        progress=ConsoleProgress(),
    )
    finish(f"wrote {out}", exported.outcome)
