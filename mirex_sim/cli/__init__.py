"""The `mirex-sim` command. Each subcommand imports its work late, so that `--help` is quick."""

import importlib
import logging
import signal
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from mirex_sim._runtime.startup import claim_process
from mirex_sim.cli import console
from mirex_sim.errors import MirexError

# In the order of `--help`. Each is a function, or a group of them, in the module of its name.
_COMMANDS = (
    *("run", "extract", "rescale", "show-system", "similar", "export", "tune", "model", "compile"),
    *("validate", "labels", "evaluate", "compare", "explore", "pool", "campaign", "demo"),
)
_IN_OTHER_MODULES = {"extract": "run", "rescale": "run", "show-system": "run"}


class _Commands(TyperGroup):
    """Builds only the command that is called, so that none pays for the others' options."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # For a mistyped name all are built, so that Typer can suggest the nearest.
        for name in {cmd_name} & set(_COMMANDS) or _COMMANDS:
            module = importlib.import_module(f"{__name__}.{_IN_OTHER_MODULES.get(name, name)}")
            command, holder = getattr(module, name.replace("-", "_")), typer.Typer()
            if isinstance(command, typer.Typer):
                holder.add_typer(command, name=name)
            else:
                holder.command()(command)
            self.commands.update(typer.main.get_group(holder).commands)
        return self.commands.get(cmd_name)


app = typer.Typer(
    cls=_Commands, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
)


@app.callback()
def _before_any_command() -> None:
    """Audio music similarity for MIREX: make, check and compare distance matrices."""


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
