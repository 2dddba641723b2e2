"""The `demo` command."""

from pathlib import Path
from typing import Annotated

import typer

from mirex_sim.cli.console import ConsoleProgress
from mirex_sim.cli.similar import as_tables

_FOLDER = Path("mirex-demo")
_QUERIES = ("dance_1_1.wav", "plucked_2_1.wav")


def demo(
    tracks: Annotated[
        Path, typer.Option("--list", metavar="LIST", help="Which of the demo's tracks to use.")
    ] = _FOLDER / "list.txt",
) -> None:
    """Write synthetic music to ./mirex-demo, run the ensemble on it, and report."""
    from mirex_sim import Index, compare, read_labels, run
    from mirex_sim.demo import write_collection
    from mirex_sim.evaluation import reports

    print("This music is synthetic: it shows how the tool works, not how well.")
    print("The first run also compiles the kernels, which takes some seconds.\n", flush=True)
    write_collection(_FOLDER)
    scratch, page = _FOLDER / "scratch", _FOLDER / "report.html"
    matrices = {"ensemble": _FOLDER / "ensemble.txt", "ensemble +MP": _FOLDER / "ensemble-mp.txt"}
    for mp, matrix in zip((False, True), matrices.values(), strict=True):
        run(scratch, tracks, matrix, mp=mp, progress=ConsoleProgress())

    index = Index(scratch, tracks)
    print(as_tables({name: index.matches(_FOLDER / "audio" / name, 4) for name in _QUERIES}), "\n")
    comparison = compare(matrices, read_labels(_FOLDER / "labels.tsv"))
    reports.print_tables(comparison)
    reports.write_html(comparison, page)
    print()
    for name, path in (matrices | {"report": page}).items():
        print(f"{name}: {path.resolve()}")
