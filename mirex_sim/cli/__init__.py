"""The `mirex-sim` command. Each subcommand imports its work late, so that `--help` is quick."""

import importlib
import importlib.util
import logging
import signal
import sys

import typer

from mirex_sim._runtime.startup import claim_process
from mirex_sim.cli import console
from mirex_sim.errors import MirexError

app = typer.Typer(
    help="Audio music similarity for MIREX: make, check and compare distance matrices.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
# Each module, with its commands, in the order of `--help`.
_COMMANDS = {
    "run": ("run", "extract", "rescale", "show_system"),
    **{name: (name,) for name in ("similar", "export", "tune", "model", "compile", "validate")},
    **{name: (name,) for name in ("labels", "evaluate", "compare", "explore", "pool")},
    **{name: (name,) for name in ("campaign", "demo")},
}
for _module, _names in _COMMANDS.items():
    if importlib.util.find_spec(f"{__name__}.{_module}"):
        for _name in _names:
            _command = getattr(importlib.import_module(f"{__name__}.{_module}"), _name)
            if isinstance(_command, typer.Typer):
                app.add_typer(_command, name=_name)
            else:
                app.command()(_command)


def main() -> None:
    """Run the command. An expected error is one line on standard error, and status 1."""
    claim_process()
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
