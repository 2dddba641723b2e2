"""The `mirex-sim` command. Each subcommand imports its work late, so that `--help` is quick."""

import logging
import signal
import sys

import typer

from mirex_sim.cli import compare, console, demo, evaluate, pool, run, similar, tune, validate
from mirex_sim.errors import MirexError
from mirex_sim.startup import spare_the_collector

app = typer.Typer(
    help="Audio music similarity for MIREX: make, check and compare distance matrices.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (
    *(run.run, run.extract, similar.similar, run.rescale, run.show_system, tune.tune),
    *(validate.validate, evaluate.evaluate, compare.compare, pool.pool, demo.demo),
):
    app.command()(command)


def main() -> None:
    spare_the_collector()
    console.start()
    # Leaving by an exception lets partial files and workers be cleaned up.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="mirex-sim")
    except MemoryError:
        logging.getLogger(__name__).error("out of memory")
        sys.exit(1)
    except (MirexError, OSError) as error:
        logging.getLogger(__name__).error("%s", error)
        sys.exit(1)
