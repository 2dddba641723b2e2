"""The `compile` command."""

import logging

from mirex_sim._runtime.startup import import_lean
from mirex_sim.cli.console import ConsoleProgress

log = logging.getLogger(__name__)


def compile() -> None:
    """Compile the kernels now, so that the first run is as fast as later ones."""
    import_lean()
    from mirex_sim.jobs.compiling import compile_kernels

    # What the trial jobs say of their tracks is no news to the user.
    logging.getLogger("mirex_sim.extraction").setLevel(logging.WARNING)
    compile_kernels(progress=ConsoleProgress())
    log.info("the kernels are compiled")
