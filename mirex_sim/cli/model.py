"""The `model` commands."""

from pathlib import Path
from typing import Annotated

import typer

model = typer.Typer(help="Set up the model of the system `neural`.", no_args_is_help=True)


@model.command()
def install(
    source: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="WHEEL",
            help="The makers' wheel, or a folder that holds it. Without it, pip fetches the wheel.",
        ),
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option(
            "--to",
            metavar="FOLDER",
            help="Where to keep the model, in place of $MIREX_SIM_MODELS or the user's cache.",
        ),
    ] = None,
) -> None:
    """Fetch musicnn, check its hash, and convert it for ONNX Runtime, unless that is done."""
    import shlex

    from mirex_sim.features.models.installing import FOLDER_VARIABLE, install_model, model_path

    path = install_model(source, folder=folder)
    print(f"musicnn is installed: {path}")
    if path != model_path():
        print(f"For runs to find it: export {FOLDER_VARIABLE}={shlex.quote(str(path.parent))}")
