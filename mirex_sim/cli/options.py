"""The arguments and options of the commands that analyse audio."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

if TYPE_CHECKING:
    from mirex_sim import System

SOME_TRACKS_FAILED = 3

Scratch = Annotated[Path, Argument(metavar="SCRATCH", help="Folder where features are kept.")]
List = Annotated[
    Path, Argument(metavar="LIST", help="One audio path a line, an M3U playlist, or a folder.")
]
Out = Annotated[
    Path, Argument(metavar="OUT", help="The matrix to write: MIREX's text, or an .npz.")
]
SystemName = Annotated[
    str,
    Option(
        "--system", metavar="NAME|FILE", help="ensemble, neural, fusion, gaussian or a YAML file."
    ),
]
Plugin = Annotated[
    list[str] | None,
    Option(metavar="FILE.py|MODULE", help="Your own features, distances or rescalers. Repeatable."),
]
Only = Annotated[
    list[str] | None, Option(metavar="COMPONENT", help="Use just this part of the system.")
]
Mp = Annotated[
    bool | None,
    Option("--mp/--no-mp", help="Mutual Proximity.", show_default="as the system says"),
]
Approximate = Annotated[
    bool, Option("--approximate", help="Search a large collection through an index.")
]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", min=1, help="Cores to use.", show_default="all")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]
Engine = Annotated[
    Literal["batched", "framewise"],
    Option(help="framewise has Essentia work on one frame at a time: a slow check."),
]
Timeout = Annotated[
    int, Option(min=1, max=86_400, metavar="SECONDS", help="How long decoding a file may take.")
]


def chosen_system(name: str, plugin: list[str] | None, only: list[str] | None) -> "System":
    """The system that `--system`, `--plugin` and `--only` amount to."""
    from mirex_sim import load_system

    return load_system(name, plugin=plugin or [], only=only)
