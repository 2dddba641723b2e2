"""The `demo` command."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from mirex_sim.cli.console import ConsoleProgress
from mirex_sim.cli.similar import as_tables
from mirex_sim.errors import MirexError

log = logging.getLogger(__name__)

_FOLDER = Path("mirex-demo")
_QUERIES = ("dance_1_1.wav", "plucked_2_1.wav")


def demo(
    tracks: Annotated[
        Path, typer.Option("--list", metavar="LIST", help="Which of the demo's tracks to use.")
    ] = _FOLDER / "list.txt",
) -> None:
    """Write synthetic music to ./mirex-demo, run the systems on it, and make their pages."""
    from mirex_sim import Index, compare, explore, read_labels, run
    from mirex_sim.demo import write_collection
    from mirex_sim.evaluation import reports

    print("This music is synthetic: it shows how the tool works, not how well.\n", flush=True)
    write_collection(_FOLDER)
    scratch, report, matrices = _FOLDER / "scratch", _FOLDER / "report.html", {}
    for system, mp in [("ensemble", False), ("ensemble", True), *_neural()]:
        matrix = matrices[system + " +MP" * mp] = _FOLDER / f"{system}{'-mp' * mp}.txt"
        run(scratch, tracks, matrix, system=system, mp=mp, progress=ConsoleProgress())

    index = Index(scratch, tracks)
    print(as_tables({name: index.matches(_FOLDER / "audio" / name, 4) for name in _QUERIES}), "\n")
    labels = read_labels(_FOLDER / "labels.tsv")
    comparison = compare(matrices, labels)
    reports.print_tables(comparison)
    reports.write_html(comparison, report)
    page = explore(matrices, labels, out=_FOLDER / "explore")
    print()
    for name, path in (matrices | {"report": report, "listen to the neighbours": page}).items():
        print(f"{name}: {path.resolve()}")


def _neural() -> list[tuple[str, bool]]:
    from mirex_sim.features.models.installing import installed_model

    try:
        installed_model()
    except MirexError as error:
        log.warning("the demo goes without the neural system: %s", error)
        return []
    return [("neural", False)]
